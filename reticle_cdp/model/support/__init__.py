"""Small helpers that any layer may need."""
