"""Elements that match a query are in a state, and have a `style`, a `box` or `attrs`."""

from typing import Any, Literal

import msgspec
from msgspec import field, structs
from msgspec.structs import replace

from ..claims.claim import Count
from ..claims.looks import BOX_FIELDS, Looks, Palette, css_name, differences
from ..claims.outcome import Outcome, undecided
from ..claims.page import PageClaim, fact_for, judge_presence
from ..claims.values import show
from ..model.matchers import ANYTHING, check_count, check_matcher
from ..model.page.query import Query
from ..model.proof.evidence import Evidence
from ..model.proof.facts import Answer, DomQuestion, Fact, Question, Reading
from ..model.proof.verdicts import Reason
from ..model.support.secrets import mask_under
from ..model.wire import Json

_QUERY_FIELDS = {"by", *(info.encode_name for info in structs.fields(Query))}
_REWORD = "Close whatever modal is open, name the element exactly, or claim the effect behind it."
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
        return replace(super().merge(answers), found=count > 0, value=count)


class MatchesWithLooks(Matches):
    looks: list[Json] = field(default_factory=list)
    """Of each match that is in the state; for a query with `nth`, of each that has a flag."""
    rgba: Palette = field(default_factory=dict)


class LooksQuestion(ElementQuestion, tag="looks"):
    answer_type = MatchesWithLooks

    style: list[str]
    attrs: list[str]
    colours: list[str]
    """The expected values that may be colours, which only the browser can read in every notation."""

    def merge(self, answers: list[Any]) -> Fact:
        fact, best = super().merge(answers), max((one.rank for one in answers), default=0)
        answers = [one for one in answers if one.rank == best]
        looks, position = [looks for one in answers for looks in one.looks], self.query.nth
        if position is not None:
            looks = looks[position : position + fact.value]
        palette = {value: colour for one in answers for value, colour in one.rgba.items()}
        return replace(fact, value=[looks, palette], cut=any(one.cut for one in answers))


class ElementClaim(PageClaim, tag="element"):
    grammar = "{query,state:visible|hidden|enabled|disabled|checked|usable,absent,count,style,box,attrs}"

    query: Query
    state: ElementState = "visible"
    absent: bool = False
    count: Count = None
    style: Json = field(default_factory=dict)
    box: Json = field(default_factory=dict)
    attrs: Json = field(default_factory=dict)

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
        check_matcher([*self.style.values(), *self.box.values(), *self.attrs.values()])
        if unknown := self.box.keys() - BOX_FIELDS:
            raise ValueError(f"`box` has no `{min(unknown):.40}`; valid: {', '.join(BOX_FIELDS)}")
        if any(isinstance(value, str) and value != ANYTHING for value in self.box.values()):
            raise ValueError("`box` takes numbers of pixels")

    def questions(self) -> list[Question]:
        if not (self.style or self.box or self.attrs):
            return [ElementQuestion(self.query, self.state)]
        colours = [value for value in self.style.values() if isinstance(value, str)]
        return [LooksQuestion(self.query, self.state, list(map(css_name, self.style)), list(self.attrs), colours)]

    def judge_reading(self, reading: Reading, evidence: Evidence) -> Outcome:
        fact = fact_for(self.questions()[0], reading)
        if isinstance(fact, Outcome):
            return fact
        number, alike = fact.value or 0, ""
        if self.style or self.box or self.attrs:
            looks, palette = msgspec.convert(fact.value or [[], {}], tuple[list[Looks], Palette])
            unlike = [", ".join(differences(one, self.style, self.box, self.attrs, palette)) for one in looks]
            number, alike = unlike.count(""), " and those looks"
            fact = replace(fact, seen=next((f"its {one}" for one in unlike if one), fact.seen))
        query = " ".join(f"{key}={show(value)}" for key, value in msgspec.to_builtins(self.query).items())
        said = f"{number or 'no'} {self.state} element{'s' if number > 1 else ''} with {query}{alike}"
        if fact.caveat:
            return undecided(Reason.EVIDENCE_INCOMPLETE, f"{said}, but {fact.caveat}", advice=_REWORD)
        if self.state == "hidden" and 0 < number < fact.candidates and self._is_about_any():
            return undecided(Reason.EVIDENCE_INCOMPLETE, f"{said}, but another is shown", advice="Narrow the query.")
        if self.state == "hidden" and not fact.candidates and self._is_about_any():
            # What was there and has been removed is hidden too. What never was there may be mistyped.
            if any(was.candidates for key in self.asked if (was := (evidence.before or {}).get(key))):
                return judge_presence(fact, 0, 0, f"the element with {query} has gone")
            fact = replace(fact, seen=fact.seen or "none matches; claim `absent` of one that is removed")
        return judge_presence(fact, number, 0 if self.absent else self.count, said, -1 if self.state == "hidden" else 1)

    def _is_about_any(self) -> bool:
        return not self.absent and self.count is None and self.query.nth is None

    def shown_fields(self) -> Json:
        masked = {name: mask_under(name, value) for name, value in self.attrs.items()}
        return super().shown_fields() | ({"attrs": masked} if masked else {})

    def is_about_focus(self) -> bool:
        return self.state == "focused"

    def needs_content(self, positive: bool) -> bool:
        return positive != (self.is_absence() or self.state == "hidden")
