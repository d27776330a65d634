"""Flows: recording a journey, replaying it, and running suites of them."""
