"""Mounting, health and gaps."""
