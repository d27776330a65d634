"""The one path that every call takes."""

from .dispatcher import Dispatcher

__all__ = ["Dispatcher"]
