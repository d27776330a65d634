"""The base of every predicate: all that the engine and the verdict rule ask of one."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, ClassVar, Literal

import msgspec

from ..model.proof.evidence import Evidence
from ..model.proof.facts import Question, key_of
from ..model.proof.verdicts import Grade
from ..model.support.printing import clip
from ..model.wire import Json, Wire
from .outcome import Outcome
from .values import count_fits, is_capped

Count = int | str | dict[str, Any] | None
Address = tuple[str | None, str | None]
"""The method, and the part of a URL, by which a claim picks requests."""


class Claim(Wire, tag_field="kind", dict=True):
    """Only `judge` must be written. The defaults understand fields named `absent` and `count`."""

    grammar: ClassVar[str] = ""
    """Its fields in the tool description, which every agent pays for. Without it, `reticle_tools` still lists them."""
    grade: ClassVar[Grade] = Grade.PRESENCE
    flow_version: ClassVar[Literal[2, 3]] = 2
    """The oldest version of the flow format that can hold it."""

    def judge(self, evidence: Evidence, positive: bool = True) -> Outcome:
        """Pure. `positive` is false under a `not`, which negates the outcome itself."""
        raise NotImplementedError

    def questions(self) -> list[Question]:
        """What to read from the page. The facts arrive in the evidence's `before`, `during` and `after`."""
        return []

    def requests(self) -> list[Address]:
        """The requests that it names. They count as the app's own, even on another host."""
        return []

    def bodies(self) -> list[Address]:
        """The requests whose replies must be fetched before it is judged."""
        return []

    def is_closed(self) -> bool:
        """Whether more work could make it false, so that it holds only once the action has settled."""
        return getattr(self, "absent", False) or is_capped(getattr(self, "count", None))

    def is_absence(self) -> bool:
        """Whether it holds when nothing happens."""
        return getattr(self, "absent", False) or count_fits(0, getattr(self, "count", None))

    def is_about_focus(self) -> bool:
        return False

    def needs_content(self, positive: bool) -> bool:
        """Whether only a page that shows or keeps something can meet it. If it holds, a load error is forgiven."""
        return False

    def constant(self) -> bool | None:
        """Its truth, if that is the same on every page."""
        count = getattr(self, "count", None)
        return True if not is_capped(count) and count_fits(0, count) else None

    def shown_fields(self) -> Json:
        """Its fields as a verdict quotes them. Mask here any secret that it expects."""
        fields: Json = msgspec.to_builtins(self)
        return fields

    def in_words(self) -> str:
        fields = self.shown_fields()
        return clip(f"{fields.pop('kind')} {msgspec.json.encode(fields).decode()}", 300)

    def overall_grade(self) -> Grade:
        return self.grade

    def signed_leaves(self, positive: bool) -> Iterator[tuple["Claim", bool]]:
        yield self, positive

    # Each rule of a verdict walks the claim, which never changes. So it is flattened only once.
    @cached_property
    def flattened(self) -> tuple[tuple["Claim", ...], tuple[bool, ...]]:
        found, signs = zip(*self.signed_leaves(True), strict=True)
        return found, signs

    @cached_property
    def asked(self) -> dict[str, Question]:
        """Its own questions, by the key of their facts in a reading."""
        return {key_of(question): question for question in self.questions()}


def signed_leaves(predicate: Claim | None) -> Iterable[tuple[Claim, bool]]:
    """Each claim inside the groups, and whether it stands under an even number of `not`s."""
    return zip(*predicate.flattened, strict=True) if predicate else ()


def leaves(predicate: Claim | None) -> tuple[Claim, ...]:
    return predicate.flattened[0] if predicate else ()
