"""Proof for coding agents."""
