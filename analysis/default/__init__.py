"""The default method: body shape, the day's outfit, the track and the building, as likelihood ratios."""
