"""The default method: body shape, figure and outfit as likelihood ratios, and the register that weighs them."""
