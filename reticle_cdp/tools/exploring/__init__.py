"""Tools about what has been seen and tried so far."""
