"""The default method's reasoning: the day's occupants, who each is, and who is in the building."""
