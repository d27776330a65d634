"""The files that are kept: flows and runs."""
