"""Two texts are drawn over each other."""

from ..claims.values import show
from ..model.proof.findings import FindingKind
from .sighting import Sighting

LEAST_DEPTH = 0.25
# A far larger text is a backdrop to the other, as a year or an error's number may be.
GREATEST_SIZE_RATIO = 3


class OverlappingText(Sighting):
    kind = FindingKind.OVERLAPPING_TEXT

    texts: tuple[str, str]
    depth: float
    """The share of the smaller letters' height that the two have in common."""
    size_ratio: float
    is_echo: bool
    """They say the same, as a text and its outline or its highlight do."""
    is_ornament: bool

    def fault(self) -> str | None:
        if self.depth < LEAST_DEPTH or self.size_ratio > GREATEST_SIZE_RATIO or self.is_echo or self.is_ornament:
            return None
        return f"{show(self.texts[0])} is drawn over {show(self.texts[1])}"
