"""The app's stores, found with nothing added to it."""

from .answers import Ambiguous, Answers, best_store
from .looking import Seen, look, look_at_component, store_names
from .watching import StoreWatch

__all__ = ["Ambiguous", "Answers", "Seen", "StoreWatch", "best_store", "look", "look_at_component", "store_names"]
