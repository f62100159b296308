"""The default method: what it measures of body shape, figure and outfit, as likelihood ratios."""
