"""Rebuilds the shipped assets. Only this package needs the `train` extra."""
