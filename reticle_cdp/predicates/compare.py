"""Two channels agree: a store, the page's text, a body or a signal."""

import math
from itertools import takewhile
from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta, field

from .. import protocols
from ..claims.amounts import agree, amounts_in, has_numerals, without_format
from ..claims.claim import Address
from ..claims.outcome import Outcome, gap_in, undecided
from ..claims.page import PageClaim, fact_for, unsure_of
from ..claims.requests import channels_for, describe, picked_by
from ..claims.values import MISSING, Text, at_path, parse_json, same, show
from ..model.proof.evidence import Channel, Coverage, Evidence
from ..model.proof.facts import Answer, DomQuestion, Fact, Question, Reading, StateQuestion
from ..model.proof.verdicts import Grade, Reason
from ..model.wire import Wire


class Content(Answer):
    enclosed: bool = False
    """This frame lies inside the element that is read."""


class ContentQuestion(DomQuestion, tag="content"):
    """The rendered text, or control value, of the first visible element that the scope names."""

    answer_type = Content

    scope: str

    def merge(self, answers: list[Content]) -> Fact:
        if not (hits := [one for one in answers if one.found]):
            return super().merge(answers)
        parts = [hits[0], *takewhile(lambda one: one.enclosed, hits[1:])]
        value = " ".join(one.value for one in parts if one.value)
        return Fact(found=True, value=value, cut=any(one.cut for one in parts))


class Side(Wire, tag_field="from"):
    grade: ClassVar[Grade] = Grade.PRESENCE


class StateSide(Side, tag="state"):
    grade = Grade.STATE
    path: str
    store: str | None = None


class TextSide(Side, tag="text"):
    scope: str


class NetSide(Side, tag="net"):
    grade = Grade.NET
    url_contains: str
    path: str
    method: str | None = None
    body: Literal["request", "response"] = "response"


class SignalSide(Side, tag="signal"):
    grade = Grade.SIGNAL
    name: str
    path: str


AnySide = StateSide | TextSide | NetSide | SignalSide


class CompareClaim(PageClaim, tag="compare"):
    flow_version = 3

    left: AnySide
    right: AnySide
    read_as: Literal["value", "number"] = field(default="value", name="as")
    tolerance: Annotated[float, Meta(ge=0)] = 0

    def questions(self) -> list[Question]:
        return [_question(side) for side in (self.left, self.right) if isinstance(side, StateSide | TextSide)]

    def requests(self) -> list[Address]:
        return [(side.method, side.url_contains) for side in (self.left, self.right) if isinstance(side, NetSide)]

    bodies = requests

    def overall_grade(self) -> Grade:
        return min(self.left.grade, self.right.grade, key=list(Grade).index)

    def needs_content(self, positive: bool) -> bool:
        return positive and bool(self.questions())

    def constant(self) -> bool | None:
        return True if self.left == self.right else None

    def judge_reading(self, reading: Reading, evidence: Evidence) -> Outcome:
        sides = self.left, self.right
        values = [_value(side, reading, evidence) for side in sides]
        for value in values:
            if isinstance(value, Outcome):
                return value
        # Either side may be the secret that the other repeats.
        paths = " ".join(getattr(side, "path", "") for side in sides)
        said = " and ".join(f"{_name(side)} is {show(value, paths)}" for side, value in zip(sides, values, strict=True))
        left, right = values
        if left is MISSING or right is MISSING:
            return Outcome(False, (said,))
        if self.read_as == "value":
            return Outcome(_agree(left, right) or _agree(right, left), (said,))
        return _compare_numbers(left, right, self.tolerance, said)


def _question(side: StateSide | TextSide) -> Question:
    return StateQuestion(side.path, side.store) if isinstance(side, StateSide) else ContentQuestion(side.scope)


def _compare_numbers(left: Any, right: Any, tolerance: float, said: str) -> Outcome:
    lefts, rights = amounts_in(left), amounts_in(right)
    if len(lefts) > 1 or len(rights) > 1:
        return undecided(Reason.INCONCLUSIVE, f"{said}: a side holds more than one number")
    if not all(math.isfinite(reading) for amount in lefts + rights for reading in amount.readings):
        return undecided(Reason.INCONCLUSIVE, f"{said}: a side is no finite number")
    if lefts and rights:
        truth = agree(lefts[0], rights[0], tolerance)
    else:
        truth = None if (lefts or has_numerals(left)) and (rights or has_numerals(right)) else False
    if truth is None:
        return undecided(Reason.INCONCLUSIVE, f"{said}: a side's sign or size can be read in more than one way")
    return Outcome(truth, (said,))


def _agree(left: Any, right: Any) -> bool:
    if not isinstance(left, Text):
        return same(left, right)
    return left == without_format(right) if isinstance(right, str) else same(parse_json(str(left)), right)


def _name(side: AnySide) -> str:
    return f"the text of {side.scope}" if isinstance(side, TextSide) else f"{side.__struct_config__.tag} {side.path}"


def _value(side: AnySide, reading: Reading, evidence: Evidence) -> Any:
    """The side's value, `MISSING`, or an undecided outcome."""
    if isinstance(side, StateSide | TextSide):
        fact = fact_for(_question(side), reading)
        if isinstance(fact, Outcome):
            return fact
        if not fact.found and fact.unsure:
            return unsure_of(f"{_name(side)} is not shown")
        if fact.blind:
            why = f"part of {_name(side)} is in a frame that cannot be read"
            return undecided(Reason.UNCLEAN_CAPTURE, why, Coverage.BLIND_SPOT)
        return MISSING if not fact.found else Text(fact.value) if isinstance(side, TextSide) else fact.value
    if isinstance(side, SignalSide):
        if gap := gap_in(evidence, (Channel.SIGNALS,)):
            return gap
        signals = [
            s for s in evidence.signals if s.seq > evidence.since and s.name == side.name and s.attribution.counts
        ]
        if signals and signals[-1].cut:
            return undecided(Reason.OUTCOME_UNREAD, "the signal's data is too large to read whole")
        return at_path(signals[-1].data, side.path) if signals else MISSING
    return _net_value(side, evidence)


def _net_value(side: NetSide, evidence: Evidence) -> Any:
    if gap := gap_in(evidence, channels_for(side.method)):
        return gap
    named = picked_by(side.method, side.url_contains, evidence.since, evidence)
    requests = [request for request in named if request.attribution.counts]
    if not requests:
        return MISSING
    request = requests[-1]
    name = describe(request, evidence)
    if side.body == "request":
        unread = undecided(Reason.OUTCOME_UNREAD, f"the body sent with {name} could not be read")
        return unread if request.request_body_unread else _first_at(protocols.call_of(request).views, side.path)
    if request.open:
        return undecided(Reason.WINDOW_CLOSED_EARLY, f"{name} at the deadline")
    unread = undecided(Reason.OUTCOME_UNREAD, f"the reply to {name} could not be read")
    if request.body is None:
        return unread
    reply = protocols.reply_to(request)
    value = _first_at(reply.views, side.path)
    return unread if value is MISSING and reply.unread else value


def _first_at(views: tuple[Any, ...], path: str) -> Any:
    """The value in the first shape of the body that has this path."""
    return next((value for view in views if (value := at_path(view, path)) is not MISSING), MISSING)
