"""One account of what has been seen to work, from the door to the phone."""
