"""Finds people in depth alone: seeds on top edges, a scout network on each, and an inspector on what remains."""
