"""Reads the DOM of all of a tab's frames: queries, refs, trees and facts."""

from .probe import warm_up
from .queries import find, hints
from .refs import locate
from .trees import Status, Tree, inspect, status, tree
from .watching import Watch, watch

__all__ = ["Status", "Tree", "Watch", "find", "hints", "inspect", "locate", "status", "tree", "warm_up", "watch"]
