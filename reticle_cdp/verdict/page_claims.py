"""Claims about what the page shows and holds, judged on readings."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Any

import msgspec

from ..model.matchers import is_number
from ..model.predicates import (
    AnySide,
    CompareClaim,
    ElementClaim,
    Leaf,
    PerfClaim,
    Satisfies,
    StateClaim,
    StorageClaim,
    TextClaim,
)
from ..model.proof.evidence import Coverage, Evidence
from ..model.proof.facts import Author, Fact, Problem, Reading, key_of
from ..model.proof.records import Attribution
from ..model.proof.verdicts import Reason
from ..model.support.secrets import REDACTED
from .outcome import Outcome, once_settled, undecided
from .questions import questions_of
from .values import MISSING, Text, count_fits, exceeds, is_capped, matches, same, show

PATTERN_SECONDS = 0.05
RELATIVE = ("changed", "unchanged", "increased", "decreased")
_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array", dict: "object"}
ReadClaim = ElementClaim | TextClaim | StateClaim | StorageClaim


def is_closed(claim: Leaf) -> bool:
    if isinstance(claim, ElementClaim):
        return claim.absent or is_capped(claim.count)
    if isinstance(claim, StateClaim):
        return claim.satisfies is not None and claim.satisfies.property == "unchanged"
    return isinstance(claim, TextClaim | StorageClaim) and claim.absent


def fact_for(part: Leaf | AnySide, reading: Reading) -> Fact | Outcome:
    """The fact that the part asks for, or the undecided outcome if there is none."""
    fact = reading.get(key_of(questions_of(part)[0]))
    if fact is None:
        return undecided(Reason.INCONCLUSIVE, "the page did not answer")
    if fact.problem:
        return undecided(
            Reason.CAPABILITY_ABSENT if fact.problem is Problem.UNAVAILABLE else Reason.INCONCLUSIVE, fact.seen
        )
    if fact.cut:
        return undecided(Reason.UNCLEAN_CAPTURE, "the value is too large to read whole", Coverage.OTHER)
    return fact


def judge_on(claim: ReadClaim, reading: Reading, evidence: Evidence) -> Outcome:
    fact = fact_for(claim, reading)
    if isinstance(fact, Outcome):
        return fact
    if isinstance(claim, StateClaim):
        return _judge_state(claim, fact, evidence)
    if isinstance(claim, StorageClaim):
        return _judge_storage(claim, fact)
    return _judge_presence(claim, fact)


def over_time(
    claim: ReadClaim | CompareClaim, judge: Callable[[Reading], Outcome], evidence: Evidence, positive: bool
) -> Outcome:
    """Join the outcomes of the window's readings. Under a `not`, only how the page ended matters."""
    now = judge(evidence.after)
    needs_history = claim.transient or (positive and now.truth is False)
    readings = [*([] if evidence.before is None else [evidence.before]), *evidence.during] if needs_history else []
    earlier = [judge(reading) for reading in readings]
    held = next((outcome for outcome in earlier if outcome.truth), None)
    if claim.transient and (met := held or (now if now.truth else None)):
        return replace(met, firm=True)
    if claim.transient and now.truth is False:
        if evidence.acted and (evidence.before is None or evidence.document_began > evidence.since):
            why = "the page was not watched throughout the action, so a passing state may have been missed"
            return undecided(Reason.UNCLEAN_CAPTURE, why, Coverage.BLIND_SPOT)
        return next(
            (outcome for outcome in earlier if outcome.loss or Reason.ABSENCE_BLIND_SPOT in outcome.doubts), now
        )
    if now.truth is False and held and evidence.before is not None and earlier[0].truth is False:
        now = _after_holding(claim, [*readings, evidence.after], [*earlier, now], evidence)
    return once_settled(now, evidence) if is_closed(claim) and not now.reverted else now


def _after_holding(
    claim: ReadClaim | CompareClaim, readings: list[Reading], outcomes: list[Outcome], evidence: Evidence
) -> Outcome:
    """The claim was false, then true, and is false again. What that means depends on whose work each change was."""
    decided = [at for at, outcome in enumerate(outcomes) if outcome.truth is not None]
    changes = [(was, now) for was, now in pairwise(decided) if outcomes[was].truth != outcomes[now].truth]
    authors = [_author(claim, readings[was + 1 : now + 1], evidence) for was, now in changes]
    said = outcomes[changes[0][1]].said
    if "other" not in authors and authors[0] == "action":
        # A reverted claim counts as met, so that nothing waits for it; the contradiction then decides.
        return Outcome(True, said, reverted=said if "action" in authors[1::2] else ())
    why = f"for a moment {said[0]}, but it may not be the action that began or ended that"
    return undecided(Reason.EVIDENCE_INCOMPLETE, why)


def _author(claim: ReadClaim | CompareClaim, steps: list[Reading], evidence: Evidence) -> Author:
    """Of one change. A fade takes several readings, of which only one need be traced."""
    facts = [reading.get(key_of(question)) for question in questions_of(claim) for reading in steps]
    if told := {fact.by for fact in facts if fact and fact.by}:
        traced = told - {"other"}
        return traced.pop() if len(traced) == 1 else "other"
    # Storage does not say who wrote to it, so it is the action only if nothing else was heard from.
    heard = [record for record in (*evidence.requests, *evidence.messages) if record.seq > evidence.since]
    alone = not evidence.escaped and all(record.attribution is Attribution.ACTION for record in heard)
    return "action" if alone else "other"


def _judge_presence(claim: ElementClaim | TextClaim, fact: Fact) -> Outcome:
    count: Any = 0 if claim.absent else None
    if isinstance(claim, TextClaim):
        number = int(fact.found)
        said = f"{show(claim.contains)} is {'' if number else 'not '}{'shown' if claim.visible else 'in the page'}"
    else:
        number, count = fact.value or 0, count if claim.count is None else claim.count
        query = " ".join(f"{key}={show(value)}" for key, value in msgspec.to_builtins(claim.query).items())
        said = f"{number or 'no'} {claim.state} element{'s' if number > 1 else ''} with {query}"
    truth = count_fits(number, count)
    # Each unsure match may join the count, or leave it if what is counted is the hidden ones.
    step = -1 if isinstance(claim, ElementClaim) and claim.state == "hidden" else 1
    if any(count_fits(number + step * more, count) != truth for more in range(1, fact.unsure + 1)):
        return unsure_of(said)
    if fact.blind and not exceeds(number, count):
        why = f"{said}, but part of the page is a frame that cannot be read"
        if is_capped(count):
            return undecided(Reason.ABSENCE_BLIND_SPOT, why)
        if not truth:
            return undecided(Reason.UNCLEAN_CAPTURE, why, Coverage.BLIND_SPOT)
    return Outcome(truth, (f"{said} ({fact.seen})" if fact.seen and not truth else said,))


def unsure_of(said: str) -> Outcome:
    return undecided(Reason.UNSETTLED, f"{said}, but an animation or the page's own scrollbar may bring one into sight")


def _judge_storage(claim: StorageClaim, fact: Fact) -> Outcome:
    if not fact.found:
        return Outcome(claim.absent, (f"{claim.area} storage has no {show(claim.key)}",))
    fits = claim.equals is MISSING or matches(Text(fact.value), claim.equals)
    value = REDACTED if claim.area == "cookies" else show(fact.value, claim.key)
    return Outcome(fits != claim.absent, (f"{claim.area} storage {show(claim.key)} is {value}",))


def _judge_state(claim: StateClaim, fact: Fact, evidence: Evidence) -> Outcome:
    value = fact.value if fact.found else MISSING
    said = f"state {claim.path} is {show(value, claim.path)}" + (
        f" ({fact.seen})" if fact.seen and not fact.found else ""
    )
    fits = claim.equals is MISSING or matches(value, claim.equals)
    if claim.satisfies is None:
        return Outcome(fits and fact.found, (said,))
    if claim.satisfies.property not in RELATIVE:
        try:
            return Outcome(fits and _has_property(value, claim.satisfies), (said,))
        except TimeoutError:
            return undecided(Reason.INCONCLUSIVE, "the pattern costs too much to match")
    if evidence.before is None:
        return undecided(
            Reason.INCONCLUSIVE, f"`{claim.satisfies.property}` needs the reading that act_and_wait takes first"
        )
    earlier = fact_for(claim, evidence.before)
    if isinstance(earlier, Outcome):
        return earlier
    was = earlier.value if earlier.found else MISSING
    if was is MISSING and value is MISSING:
        return undecided(Reason.INCONCLUSIVE, said)
    return Outcome(fits and _moved(was, value, claim.satisfies.property), (f"{said}, and was {show(was, claim.path)}",))


def _moved(was: Any, now: Any, how: str) -> bool:
    if how in ("changed", "unchanged"):
        return same(was, now) == (how == "unchanged")
    return is_number(was) and is_number(now) and bool(now > was if how == "increased" else now < was)


def _has_property(value: Any, satisfies: Satisfies) -> bool:
    if value is MISSING:
        return False
    if satisfies.property == "nonEmpty":
        return value not in (None, "", [], {})
    if satisfies.property == "oneOf":
        return any(same(value, option) for option in satisfies.values or ())
    if satisfies.property == "type":
        return _TYPES.get(type(value), "null") == satisfies.type_name
    import regex

    text = str(value) if isinstance(value, str) or is_number(value) else None
    return text is not None and regex.search(satisfies.pattern or "", text, timeout=PATTERN_SECONDS) is not None


def judge_perf(claim: PerfClaim, evidence: Evidence) -> Outcome:
    fact = fact_for(claim, evidence.after)
    if isinstance(fact, Outcome):
        return fact
    said = (f"{claim.metric} is {round(fact.value, 4):g}",)
    if fact.value > claim.max:
        return Outcome(False, said, firm=True)
    if fact.blind:
        return undecided(Reason.ABSENCE_BLIND_SPOT, f"{claim.metric} was not measured over the whole window")
    return once_settled(Outcome(True, said), evidence)
