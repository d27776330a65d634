"""A control takes clicks but paints nothing."""

from ..model.proof.findings import FindingKind
from .sighting import Sighting


class Invisible(Sighting):
    kind = FindingKind.INVISIBLE

    has_stand_in: bool
    is_revealed: bool
    """A style sheet shows it on hover or focus."""
    fades_in: bool
    in_each_row: bool
    """Each row hides it, as they do when a script shows it on hover."""
    in_hidden_part: bool

    def fault(self) -> str | None:
        if self.has_stand_in or self.is_revealed or self.fades_in or self.in_each_row or self.in_hidden_part:
            return None
        return f"{self.what} takes clicks but paints nothing"
