"""Rectangles."""

import math
from typing import Annotated

from msgspec import Meta

from ..wire import Wire

Offset = Annotated[float, Meta(ge=-10_000_000, le=10_000_000)]
Length = Annotated[float, Meta(gt=0, le=10_000_000)]


class Region(Wire):
    """In CSS pixels."""

    x: Offset
    y: Offset
    width: Length
    height: Length

    @classmethod
    def between(cls, left: float, top: float, right: float, bottom: float) -> "Region":
        """The smallest region of whole pixels that covers these edges."""
        # Layout is in 64ths of a pixel; anything finer is rounding error.
        x, y = math.floor(left + 0.01), math.floor(top + 0.01)
        return cls(x, y, math.ceil(right - 0.01) - x, math.ceil(bottom - 0.01) - y)

    @property
    def edges(self) -> tuple[float, float, float, float]:
        return self.x, self.y, self.x + self.width, self.y + self.height

    def moved(self, x: float, y: float) -> "Region":
        return Region(self.x + x, self.y + y, self.width, self.height)

    def scaled(self, factor: float) -> "Region":
        return Region.between(*(edge * factor for edge in self.edges))

    def within(self, other: "Region") -> "Region | None":
        """The part of it that lies in the other, in whole pixels."""
        ours, theirs = self.edges, other.edges
        shared = Region.between(*map(max, ours[:2], theirs[:2]), *map(min, ours[2:], theirs[2:]))
        return shared if shared.width > 0 and shared.height > 0 else None
