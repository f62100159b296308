"""The data of a care home, and its rules."""
