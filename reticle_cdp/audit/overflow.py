"""The page scrolls sideways."""

from ..model.proof.findings import FindingKind
from .sighting import Sighting

# Rounding and borders give a pixel or two, which nobody notices.
LEAST_EXCESS = 3


class Overflow(Sighting):
    kind = FindingKind.OVERFLOW

    excess: float

    def fault(self) -> str | None:
        if self.excess < LEAST_EXCESS:
            return None
        return f"The page scrolls sideways: {self.what} sticks out by {self.excess:.0f} px"
