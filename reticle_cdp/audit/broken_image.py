"""A visible image did not load."""

from ..model.proof.findings import FindingKind
from ..model.support.hosts import path_of
from ..model.support.printing import clip
from .sighting import Sighting

LARGEST_TRACKING_PIXEL = 3


class BrokenImage(Sighting):
    kind = FindingKind.BROKEN_IMAGE

    url: str
    deferred: bool
    """A script has yet to give it its real address."""
    side: float

    def fault(self) -> str | None:
        is_placeholder = self.url in ("", "data:,", "about:blank") or self.url.endswith("#")
        if is_placeholder or (self.deferred and self.url.startswith("data:")) or self.side <= LARGEST_TRACKING_PIXEL:
            return None
        return f"{self.what} did not load: {clip(path_of(self.url), 80)}"
