"""Shared structs and closed enums."""
