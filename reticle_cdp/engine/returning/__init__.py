"""Brings a hidden context to where a session stands, with none of the writes of the way there."""

from .copies import CannotReturn, Copy, blank_copy, return_to
from .standing import Standing, standing_of

__all__ = ["CannotReturn", "Copy", "Standing", "blank_copy", "return_to", "standing_of"]
