"""The servers that a site is made of, and their supervision."""
