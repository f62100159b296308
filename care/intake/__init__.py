"""From a box's messages to stored tracks and looks."""
