"""Reads the DOM of all of a tab's frames: queries, refs, trees and facts."""

from .anchors import anchor_of
from .probe import warm_up
from .queries import Found, Hints, find, hints
from .refs import Located, locate
from .trees import Status, Tree, inspect, status, tree
from .watching import Watch, Watched, watch

__all__ = [
    "Found",
    "Hints",
    "Located",
    "Status",
    "Tree",
    "Watch",
    "Watched",
    "anchor_of",
    "find",
    "hints",
    "inspect",
    "locate",
    "status",
    "tree",
    "warm_up",
    "watch",
]
