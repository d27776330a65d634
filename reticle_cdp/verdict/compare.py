"""The claim that two channels agree."""

import math
from typing import Any

from .. import protocols
from ..model.predicates import AnySide, CompareClaim, NetSide, SignalSide, StateSide, TextSide
from ..model.proof.evidence import Channel, Coverage, Evidence
from ..model.proof.facts import Reading
from ..model.proof.verdicts import Reason
from .amounts import agree, amounts_in, has_numerals, without_format
from .net_claims import channels_for
from .outcome import Outcome, gap_in, undecided
from .page_claims import fact_for, unsure_of
from .requests import describe, picked_by
from .values import MISSING, Text, at_path, parse_json, same, show


def judge_compare(claim: CompareClaim, reading: Reading, evidence: Evidence) -> Outcome:
    sides = claim.left, claim.right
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
    if claim.read_as == "value":
        return Outcome(_agree(left, right) or _agree(right, left), (said,))
    return _compare_numbers(left, right, claim.tolerance, said)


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
        fact = fact_for(side, reading)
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
