"""Naming an element, and acting on it."""
