"""Drives a page with trusted input: aim at an element, then perform the action."""

from .aiming import Aim, aim, aim_at_once
from .performing import perform

__all__ = ["Aim", "aim", "aim_at_once", "perform"]
