"""A control is clipped, of no size or where nobody can scroll, though the part of the page that holds it is shown."""

from typing import Literal

from ..model.proof.findings import FindingKind
from .sighting import Sighting


class Unreachable(Sighting):
    kind = FindingKind.UNREACHABLE

    how: Literal["sizeless", "clipped", "offscreen"]
    clipped_by: str | None
    is_field: bool
    is_empty: bool
    is_unfocusable: bool
    is_for_screen_readers: bool
    is_revealed: bool
    """Hover or focus moves it."""
    is_put_away: bool
    slides: bool

    def fault(self) -> str | None:
        if self.is_unfocusable or self.is_for_screen_readers or self.is_revealed or self.is_put_away or self.slides:
            return None
        if self.how == "sizeless":
            # An empty link is a place to jump to, and a field of no size works for a widget that is drawn beside it.
            return None if self.is_empty or self.is_field else f"{self.what} has no size"
        if self.how == "clipped":
            return f"{self.what} is clipped out of sight" + (f" by {self.clipped_by}" if self.clipped_by else "")
        return f"{self.what} is off the screen, where nobody can scroll"
