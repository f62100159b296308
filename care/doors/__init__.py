"""Passages and outings."""
