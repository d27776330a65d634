"""The base of claims about what the page shows or holds, which are judged on readings."""

from dataclasses import replace
from itertools import pairwise

from ..model.proof.evidence import Coverage, Evidence
from ..model.proof.facts import Author, DomQuestion, Fact, Problem, Question, Reading, key_of
from ..model.proof.records import Attribution
from ..model.proof.verdicts import Reason
from .claim import Claim, Count
from .outcome import Outcome, once_settled, undecided
from .values import count_fits, exceeds, is_capped, show

_IF_MEANT = "If it is meant to pass, add transient: true."


class PageClaim(Claim, kw_only=True):
    transient: bool = False

    def judge_fact(self, fact: Fact, evidence: Evidence) -> Outcome:
        """Whether it holds at one moment, given a whole answer to its first question."""
        raise NotImplementedError

    def judge_reading(self, reading: Reading, evidence: Evidence) -> Outcome:
        """Override this instead to use several questions, or to decide on a page that was only partly read."""
        fact = fact_for(self.questions()[0], reading)
        if isinstance(fact, Outcome):
            return fact
        if fact.blind:
            return undecided(Reason.UNCLEAN_CAPTURE, "part of the page cannot be read", Coverage.BLIND_SPOT)
        return unsure_of("a match is out of sight") if fact.unsure else self.judge_fact(fact, evidence)

    def judge(self, evidence: Evidence, positive: bool = True) -> Outcome:
        """Join the outcomes of the window's readings. Under a `not`, only how the page ended matters."""
        now = self.judge_reading(evidence.after, evidence)
        if now.truth is positive and not self.needs_content(positive) and _may_be_misplaced(self, evidence):
            why = f"{now.said[0]}, but the scope was not seen to match anything, and there is a match outside it"
            return undecided(Reason.EVIDENCE_INCOMPLETE, why, advice="Correct the scope, or claim that it is absent.")
        needs_history = self.transient or (positive and now.truth is False)
        readings = [*([] if evidence.before is None else [evidence.before]), *evidence.during] if needs_history else []
        earlier = [self.judge_reading(reading, evidence) for reading in readings]
        held = next((outcome for outcome in earlier if outcome.truth), None)
        if self.transient and (met := held or (now if now.truth else None)):
            return replace(met, firm=True)
        if self.transient and now.truth is False:
            unwatched = evidence.before is None or evidence.document_began > evidence.since
            skipped = evidence.states_skipped and any(isinstance(one, DomQuestion) for one in self.asked.values())
            if skipped or (evidence.acted and unwatched):
                why = "the page was not watched throughout the action, so a passing state may have been missed"
                return undecided(Reason.UNCLEAN_CAPTURE, why, Coverage.BLIND_SPOT)
            return next(
                (outcome for outcome in earlier if outcome.loss or Reason.ABSENCE_BLIND_SPOT in outcome.doubts), now
            )
        if now.truth is False and held and evidence.before is not None and (at := _came_at(self, readings, earlier)):
            now = _after_holding(self, [*readings[at - 1 :], evidence.after], [now, *earlier[at:], now], evidence)
        undrawn = any(evidence.after[key].undrawn for key in self.asked if key in evidence.after)
        if undrawn and positive and now.truth is False and not held and self.needs_content(True):
            why = f"{now.said[0]}, but a list that draws only the rows in view has grown"
            return undecided(Reason.EVIDENCE_INCOMPLETE, why, advice="Find the row with reticle_scroll_to, and assert.")
        return once_settled(now, evidence) if self.is_closed() and not now.reverted else now


def fact_for(question: Question, reading: Reading) -> Fact | Outcome:
    """The fact that answers the question, or the undecided outcome if there is none."""
    fact = reading.get(key_of(question))
    if fact is None:
        return undecided(Reason.INCONCLUSIVE, "the page did not answer")
    if fact.problem:
        return undecided(
            Reason.CAPABILITY_ABSENT if fact.problem is Problem.UNAVAILABLE else Reason.INCONCLUSIVE, fact.seen
        )
    if fact.cut:
        return undecided(Reason.UNCLEAN_CAPTURE, "the value is too large to read whole", Coverage.OTHER)
    return fact


def _may_be_misplaced(claim: Claim, evidence: Evidence) -> bool:
    """Nothing is inside a mistyped scope. One that matched earlier in the window has merely gone."""
    readings = [evidence.before or {}, *evidence.during, evidence.after]
    return any(
        not any(reading[key].scoped for reading in readings if key in reading)
        for key in claim.asked
        if key in evidence.after and evidence.after[key].elsewhere
    )


def _came_at(claim: Claim, readings: list[Reading], outcomes: list[Outcome]) -> int:
    """The first reading that may bring the claim about, or 0 if none does. An older toast may have said the same."""

    def places(reading: Reading) -> int:
        facts = [reading.get(key) for key, question in claim.asked.items() if isinstance(question, DomQuestion)]
        return sum(fact.value for fact in facts if fact and isinstance(fact.value, int))

    if outcomes[0].truth is False:
        return 1
    if outcomes[0].truth is None or claim.is_absence():
        return 0
    added = (at for at, reading in enumerate(readings) if outcomes[at].truth and places(reading) > places(readings[0]))
    return next(added, 0)


def _after_holding(claim: Claim, readings: list[Reading], outcomes: list[Outcome], evidence: Evidence) -> Outcome:
    """The claim was false, then true, and is false again. What that means depends on whose work each change was."""
    decided = [at for at, outcome in enumerate(outcomes) if outcome.truth is not None]
    changes = [(was, now) for was, now in pairwise(decided) if outcomes[was].truth != outcomes[now].truth]
    authors = [_author(claim, readings[was + 1 : now + 1], evidence) for was, now in changes]
    said = outcomes[changes[0][1]].said
    # A toast goes by itself. But a row that comes back, or gives way to an error, has been rolled back.
    if authors[-1] == "timer" and (claim.is_absence() or evidence.complaint):
        instead = f"the page says {show(evidence.complaint)}" if evidence.complaint else outcomes[-1].said[0]
        return undecided(Reason.EVIDENCE_INCOMPLETE, f"for a moment {said[0]}, but now {instead}", advice=_IF_MEANT)
    routes = [route for route in evidence.routes if route.seq > evidence.since]
    reloaded = evidence.document_began > evidence.since and any(route.url == route.previous for route in routes[-1:])
    if "other" not in authors and not reloaded and authors[0] == "action":
        # A reverted claim counts as met, so that nothing waits for it; the contradiction then decides.
        return Outcome(True, said, reverted=said if "action" in authors[1::2] else ())
    why = f"for a moment {said[0]}, but it may not be the action that began or ended that"
    return undecided(Reason.EVIDENCE_INCOMPLETE, why, advice=_IF_MEANT)


def _author(claim: Claim, steps: list[Reading], evidence: Evidence) -> Author:
    """Whose work one change was. A fade spans several readings, and it is enough that one names its author."""
    facts = [reading.get(key) for key in claim.asked for reading in steps]
    if told := {fact.by for fact in facts if fact and fact.by}:
        traced = told - {"scheduled", "older", "other"}
        return traced.pop() if len(traced) == 1 else "other"
    # Storage does not say who wrote to it, so credit the action only if no other work was seen.
    heard = [record for record in (*evidence.requests, *evidence.messages) if record.seq > evidence.since]
    alone = not evidence.escaped and all(record.attribution is Attribution.ACTION for record in heard)
    return "action" if alone else "other"


def judge_presence(fact: Fact, number: int, count: Count, said: str, step: int = 1) -> Outcome:
    """Whether `number` matches fit `count`. Each unsure match may yet change the number by `step`."""
    truth = count_fits(number, count)
    if any(count_fits(number + step * more, count) != truth for more in range(1, fact.unsure + 1)):
        return unsure_of(said)
    if fact.flawed and count_fits(max(0, number - fact.flawed), count) != truth:
        return undecided(Reason.EVIDENCE_INCOMPLETE, f"{said}, but {fact.flaw}", advice="Look at that element.")
    if fact.blind and not exceeds(number, count):
        why = f"{said}, but part of the page is a frame that cannot be read"
        if is_capped(count):
            return undecided(Reason.ABSENCE_BLIND_SPOT, why)
        if not truth:
            return undecided(Reason.UNCLEAN_CAPTURE, why, Coverage.BLIND_SPOT)
    return Outcome(truth, (f"{said} ({fact.seen})" if fact.seen and not truth else said,))


def unsure_of(said: str) -> Outcome:
    return undecided(Reason.UNSETTLED, f"{said}, but an animation or the page's own scrollbar may bring one into sight")
