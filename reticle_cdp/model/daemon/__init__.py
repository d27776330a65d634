"""What a daemon and its clients share."""
