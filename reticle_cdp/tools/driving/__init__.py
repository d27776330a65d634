"""Tools that act on the page, or judge it."""
