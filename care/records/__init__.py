"""History, finding, audit and retention."""
