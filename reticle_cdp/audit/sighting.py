"""What the page reports of a suspect, and what is left once it has been judged."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import ClassVar

from msgspec import Struct

from ..model.proof.findings import FindingKind
from ..model.proof.records import Record


@dataclass(frozen=True)
class Fault:
    kind: FindingKind
    desc: str
    identity: Hashable = None
    """The same for repeats of one fault."""
    count: int = 1
    ref: str | None = None
    source: str | None = None
    record: Record | None = None
    """The request or error, whose stack may lead to a source line."""
    width: int | None = None


class Sighting(Struct, rename="camel", kw_only=True):
    """The facts about an element, which `count` elements share."""

    kind: ClassVar[FindingKind]

    id: int = 0
    what: str = ""
    like: str = ""
    """The same for the same part of each row of a list."""
    count: int = 1
    source: str | None = None

    def fault(self) -> str | None:
        """What the page's author would mend, if anything."""
        raise NotImplementedError

    def identity(self) -> Hashable:
        return self.like
