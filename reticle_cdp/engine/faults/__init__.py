"""Fault trials: the same action or load in hidden contexts, with its request failed, held or overtaken."""
