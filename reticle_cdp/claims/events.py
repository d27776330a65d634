"""The base of claims about what happened in the window, and the search of its records."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ..model.proof.events import Cursor
from ..model.proof.evidence import Channel, Coverage, Evidence
from ..model.proof.records import Attribution, Record
from ..model.proof.verdicts import Reason
from .claim import Claim
from .outcome import Outcome, gap_in, once_settled, undecided
from .values import count_fits, exceeds, is_capped

R = TypeVar("R", bound=Record)


class EventClaim(Claim, kw_only=True):
    since: Cursor | None = None

    def in_window(self, records: Iterable[R], evidence: Evidence) -> list[R]:
        since = evidence.since if self.since is None else self.since
        return [record for record in records if record.seq > since]


@dataclass(frozen=True)
class Search(Generic[R]):
    """Counts the records that fit. `fits` gives None for one that was cut too short to tell."""

    records: Sequence[R]
    channels: tuple[Channel, ...]
    fits: Callable[[R], bool | None]
    name: Callable[[R], str]
    nothing: str
    count: Any = None

    def judge(self, evidence: Evidence) -> Outcome:
        candidates = [record for record in self.records if self.fits(record) is not False]
        outcome = with_doubtful(candidates, self._count, self.name)
        return allowing_for_more(outcome, evidence, self.channels, self.count)

    def _count(self, candidates: list[R]) -> Outcome:
        found = [record for record in candidates if self.fits(record)]
        truth = count_fits(len(found), self.count)
        firm = exceeds(len(found), self.count) or (truth and not is_capped(self.count))
        if not firm and len(found) < len(candidates):
            return undecided(Reason.UNCLEAN_CAPTURE, "a record that may match was not kept whole", Coverage.OTHER)
        said = self.name(found[0]) + (f" ({len(found)} times)" if len(found) > 1 else "") if found else self.nothing
        return Outcome(truth, (said,), firm=firm, witnesses=tuple(record.seq for record in found[:20]))


def allowing_for_more(outcome: Outcome, evidence: Evidence, channels: Iterable[Channel], count: Any) -> Outcome:
    """Unless the outcome is firm, a record that was lost or is yet to come could turn it."""
    if outcome.firm:
        return outcome
    return gap_in(evidence, channels) or (once_settled(outcome, evidence) if is_capped(count) else outcome)


def holds_text(text: str, wanted: str | None, cut: bool) -> bool | None:
    return True if wanted is None or wanted in text else None if cut else False


def with_doubtful(records: Sequence[R], judge: Callable[[list[R]], Outcome], name: Callable[[R], str]) -> Outcome:
    """Judge on the records that count; undecided if doubtful ones could turn the answer."""
    counted = [record for record in records if record.attribution.counts]
    doubtful = [record for record in records if record.attribution is Attribution.DOUBTFUL]
    outcome = judge(counted)
    if outcome.truth is None or not doubtful:
        return outcome
    singly = [[record] for record in doubtful[:20]]
    leading = [doubtful[:n] for n in range(2, min(len(doubtful), 20))]
    for extra in (*singly, *leading, doubtful):
        if judge(sorted(counted + extra, key=lambda r: r.seq)).truth != outcome.truth:
            why = f"{name(extra[-1])} came from work that began before the action, and may or may not be its doing"
            return undecided(Reason.EVIDENCE_INCOMPLETE, why)
    return outcome
