"""Pure: one module for each kind of finding. Where in doubt, a judge says nothing."""

from ..model.proof.findings import FindingKind
from .broken_image import BrokenImage
from .clipped_text import ClippedText
from .covered import Covered
from .debris import Debris
from .invisible import Invisible
from .overflow import Overflow
from .overlapping_text import OverlappingText
from .sighting import Sighting
from .stuck_loading import StuckLoading
from .unnamed import Unnamed
from .unreachable import Unreachable
from .unreadable import Unreadable

SIGHTINGS: dict[FindingKind, type[Sighting]] = {
    one.kind: one
    for one in (
        BrokenImage, StuckLoading, Debris, Overflow, Unreachable, Covered, Invisible, ClippedText, OverlappingText,
        Unreadable, Unnamed,
    )
}  # fmt: skip
"""The kinds that `observers` in `page/js/audit` report on."""
