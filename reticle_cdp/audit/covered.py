"""A control's centre is under something else, wherever one scrolls."""

from collections.abc import Hashable

from ..model.proof.findings import FindingKind
from .sighting import Sighting


class Covered(Sighting):
    kind = FindingKind.COVERED

    cover: str
    layer: str
    in_popup: bool
    is_backdrop: bool
    is_loading: bool
    """The cover tells a person to wait, which is `stuck-loading`'s to judge."""
    is_own_part: bool
    """It is a field's label or face, a clear field that does a button's work, or a link to the same place."""
    is_stacked: bool
    """They are two of a pile, such as slides or avatars."""
    is_revealed: bool

    def fault(self) -> str | None:
        if (
            self.in_popup
            or self.is_backdrop
            or self.is_loading
            or self.is_own_part
            or self.is_stacked
            or self.is_revealed
        ):
            return None
        return f"{self.what} is under {self.cover}"

    def identity(self) -> Hashable:
        return self.layer
