"""Text is cut, with no ellipsis or scrollbar."""

from ..claims.values import show
from ..model.proof.findings import FindingKind
from .sighting import Sighting

# About half of a letter.
LEAST_EMS = 0.3


class ClippedText(Sighting):
    kind = FindingKind.CLIPPED_TEXT

    text: str
    clipped_by: str | None
    ems: float
    """How much is cut, up to 1."""
    slides: bool
    is_folded: bool
    is_revealed: bool
    is_ornament: bool

    def fault(self) -> str | None:
        if self.ems < LEAST_EMS or self.slides or self.is_folded or self.is_revealed or self.is_ornament:
            return None
        return f"{show(self.text)} is cut off by {self.clipped_by or 'the edge of the screen'}"
