"""Tools that record, replay and look after flows."""
