"""Bodies, their clothes and their poses. Axes: x to the right, y up, z forward, in metres."""
