"""A field or a button has no accessible name."""

from ..model.proof.findings import FindingKind
from .sighting import Sighting

_ROLES = (
    "button",
    "checkbox",
    "combobox",
    "listbox",
    "radio",
    "searchbox",
    "slider",
    "spinbutton",
    "switch",
    "textbox",
)


class Unnamed(Sighting):
    kind = FindingKind.UNNAMED

    role: str
    is_unfocusable: bool

    def fault(self) -> str | None:
        if self.role not in _ROLES or self.is_unfocusable:
            return None
        return f"{self.what} is a {self.role} with no accessible name"
