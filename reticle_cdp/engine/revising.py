"""Late correction: a pass is judged again when its action's work goes on after the verdict."""

import asyncio
from dataclasses import dataclass, field
from typing import TypeVar

from msgspec.structs import replace

from ..browser.tab import Tab
from ..capture.window import Window
from ..model.events import Request
from ..model.evidence import Evidence
from ..model.hosts import endpoint_of
from ..model.predicates import NetClaim, Predicate, leaves
from ..model.records import Record
from ..model.verdicts import Revision, Verified
from ..verdict.decide import decide
from ..verdict.net_claims import selects
from ..verdict.requests import succeeded
from . import gathering
from .proof import Observation, action_id
from .watching import only_advised

R = TypeVar("R", bound=Record)

MOST_PASSES = 100
"""Of those with a claim, and again of steps with none. No sequence is longer, so none loses a step of its own."""
SECONDS_KEPT = 600
# A countdown may end in a write; a poll that the action began is not its consequence for ever.
RENEWING_SECONDS_KEPT = 30


@dataclass(eq=False)
class _Pass:
    job: int
    predicate: Predicate | None
    evidence: Evidence
    at: float
    cursor: int
    """The last record that its verdict saw."""

    def owns(self, record: Record) -> bool:
        cause = record.cause
        if not cause or cause.job != self.job or not (cause.caused or cause.adopted) or record.seq <= self.cursor:
            return False
        return record.at - self.at < (RENEWING_SECONDS_KEPT if cause.deep else SECONDS_KEPT)


@dataclass
class _Passes:
    by_job: dict[int, _Pass] = field(default_factory=dict)
    checked: int = 0
    """Every record up to this cursor has been weighed."""
    untold: list[Revision] = field(default_factory=list)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


def keep_an_eye_on(tab: Tab, job: int, predicate: Predicate | None, observation: Observation) -> None:
    evidence, passes = observation.evidence, tab.state(_Passes)
    records = (*evidence.requests, *evidence.logs, *evidence.signals)
    seen = max((record.seq for record in records), default=evidence.since)
    passes.checked = min(passes.checked, seen) if passes.by_job else seen
    passes.by_job[job] = _Pass(job, predicate, evidence, tab.journal.clock(), seen)
    alike = [one.job for one in passes.by_job.values() if (one.predicate is None) == (predicate is None)]
    if len(alike) > MOST_PASSES:
        del passes.by_job[alike[0]]


async def revisions(tab: Tab) -> list[Revision]:
    """The passes that their own later work has broken. Each is given once."""
    found, tab.state(_Passes).untold = await untold_revisions(tab), []
    return found


async def untold_revisions(tab: Tab) -> list[Revision]:
    passes, journal = tab.state(_Passes), tab.journal
    if not passes.by_job:
        return passes.untold
    async with passes.lock:
        since, passes.checked = passes.checked, journal.cursor
        fresh = (*journal.ledger.since(since), *journal.console_since(since), *journal.signals.since(since))
        for job in dict.fromkeys(record.cause.job for record in fresh if record.cause):
            one = passes.by_job.get(job)
            if not one or not (late := [record for record in fresh if one.owns(record)]):
                continue
            if revision := await _rejudge(tab, one):
                passes.untold.append(revision)
                passes.by_job.pop(job, None)
            # What is still open has broken nothing yet; it is looked at again with the next result.
            passes.checked = min([passes.checked, *(r.seq - 1 for r in late if isinstance(r, Request) and r.open)])
    return passes.untold


async def _rejudge(tab: Tab, one: _Pass) -> Revision | None:
    journal, first = tab.journal, one.evidence
    window = Window(first.since, frozenset({one.job}))

    def later(records: list[R]) -> tuple[R, ...]:
        return window.copies(filter(one.owns, records))

    await gathering.close_unread_replies(tab, Window(one.cursor, window.jobs))
    ended = tuple(request for request in later(journal.ledger.since(one.cursor)) if not request.open)
    await gathering.read_bodies(tab, one.predicate, replace(first, requests=ended))
    evidence = replace(
        first,
        requests=first.requests + tuple(request for request in ended if _bears_on(one, request, ended)),
        logs=first.logs + later(journal.console_since(one.cursor)),
        signals=first.signals + later(journal.signals.since(one.cursor)),
    )
    judgement = decide(one.predicate, evidence)
    was = Verified.YES if one.predicate else Verified.NO_FAULT
    if judgement.verified is was or only_advised(judgement):
        return None
    return Revision(action_id(one.job), was, judgement.verified, judgement.because)


def _bears_on(one: _Pass, request: Request, late: tuple[Request, ...]) -> bool:
    """The healthy beats of a heartbeat that the action began repeat one another, but nothing that was judged."""
    if not succeeded(request):
        return True
    # A retry that made a late failure good counts with it.
    judged = {endpoint_of(earlier.url) for earlier in (*one.evidence.requests, *(r for r in late if not r.ok))}
    claims = [leaf for leaf in leaves(one.predicate) if isinstance(leaf, NetClaim)]
    return endpoint_of(request.url) in judged or any(selects(claim, request) for claim in claims)
