"""Rooms, furniture and the cameras that see them."""
