"""Pure: the outcome of a fault trial, from the screens that were recorded."""
