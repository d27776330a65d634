"""Prove an action, and the features that stand on that."""
