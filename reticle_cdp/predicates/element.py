"""Elements that match a query are in a state."""

from typing import Literal

import msgspec
from msgspec import field, structs
from msgspec.structs import replace

from ..claims.claim import Count
from ..claims.outcome import Outcome, undecided
from ..claims.page import PageClaim, fact_for, judge_presence
from ..claims.values import show
from ..model.matchers import check_count
from ..model.page.query import Query
from ..model.proof.evidence import Evidence
from ..model.proof.facts import Answer, DomQuestion, Fact, Question, Reading
from ..model.proof.verdicts import Reason
from ..model.wire import Json

_QUERY_FIELDS = {"by", *(info.encode_name for info in structs.fields(Query))}
_CLOSE_THE_MODAL = "Answer or close whatever modal is open, or name the element by text or CSS."
ElementState = Literal[
    "visible", "hidden", "present", "enabled", "disabled", "checked", "expanded", "pressed", "focused", "inViewport",
    "usable",
]  # fmt: skip


class Matches(Answer):
    count: int = 0
    rank: int = 0
    flags: list[bool] = field(default_factory=list)
    """For a query with `nth`, whether each match is in the state."""


class ElementQuestion(DomQuestion, tag="element"):
    answer_type = Matches

    query: Query
    state: ElementState

    def region(self) -> Query:
        return self.query

    def merge(self, answers: list[Matches]) -> Fact:
        # As within a frame, an exact match wins over a folded one, and one on show over a hidden one.
        best = max((one.rank for one in answers), default=0)
        answers = [one for one in answers if one.rank == best]
        if (position := self.query.nth) is None:
            count = sum(one.count for one in answers)
        else:
            flags = [flag for one in answers for flag in one.flags]
            count = int(position < len(flags) and flags[position])
        return Fact(found=True, value=count) if count else replace(super().merge(answers), value=0)


class ElementClaim(PageClaim, tag="element"):
    grammar = "{query,state:visible|hidden|enabled|disabled|checked|usable,absent,count}"

    query: Query
    state: ElementState = "visible"
    absent: bool = False
    count: Count = None

    @classmethod
    def rewrite(cls, raw: Json) -> Json:
        flat = {key: item for key, item in raw.items() if key in _QUERY_FIELDS}
        query = raw.get("query") or {}
        if not flat or not isinstance(query, dict):
            return raw
        return {key: item for key, item in raw.items() if key not in flat} | {"query": query | flat}

    def __post_init__(self) -> None:
        check_count(self.count)
        if self.absent and self.count is not None:
            raise ValueError("give `absent` or `count`, not both")

    def questions(self) -> list[Question]:
        return [ElementQuestion(self.query, self.state)]

    def judge_reading(self, reading: Reading, evidence: Evidence) -> Outcome:
        fact = fact_for(self.questions()[0], reading)
        if isinstance(fact, Outcome):
            return fact
        number = fact.value or 0
        query = " ".join(f"{key}={show(value)}" for key, value in msgspec.to_builtins(self.query).items())
        said = f"{number or 'no'} {self.state} element{'s' if number > 1 else ''} with {query}"
        if fact.caveat:
            return undecided(Reason.EVIDENCE_INCOMPLETE, f"{said}, but {fact.caveat}", advice=_CLOSE_THE_MODAL)
        return judge_presence(fact, number, 0 if self.absent else self.count, said, -1 if self.state == "hidden" else 1)

    def is_about_focus(self) -> bool:
        return self.state == "focused"

    def needs_content(self, positive: bool) -> bool:
        return positive != self.is_absence()
