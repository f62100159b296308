"""Who each track is: the register, corrections and learning."""
