"""Doors, and what people do at them. The middle of the threshold is the origin, and outside is toward z."""
