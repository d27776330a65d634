"""Tools that read the page."""
