"""Drives a page with trusted input: aim at an element, then perform the action."""

from .aiming import Aim, aim
from .performing import perform

__all__ = ["Aim", "aim", "perform"]
