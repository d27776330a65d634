"""The HTTP client of the daemon."""
