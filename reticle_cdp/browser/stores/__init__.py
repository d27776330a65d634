"""Reads the app's stores (Redux, Zustand, Pinia and others) with nothing added to the app."""

from .watching import StoreWatch

__all__ = ["StoreWatch"]
