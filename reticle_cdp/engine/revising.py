"""Late correction: a pass is judged again when its action's work goes on after the verdict."""

from collections import deque
from dataclasses import dataclass, field
from typing import TypeVar

from msgspec.structs import replace

from ..browser.tab import Tab
from ..capture.window import Window
from ..model.events import Record
from ..model.predicates import Predicate
from ..model.verdicts import Revision, Verified
from ..verdict.decide import decide
from . import gathering
from .proof import Observation, action_id

R = TypeVar("R", bound=Record)

MOST_PASSES = 20
SECONDS_KEPT = 600


@dataclass(eq=False)
class _Pass:
    job: int
    predicate: Predicate
    observation: Observation
    cursor: int
    at: float
    checked: int


@dataclass
class _Passes:
    watched: deque[_Pass] = field(default_factory=lambda: deque(maxlen=MOST_PASSES))


def keep_an_eye_on(tab: Tab, job: int, predicate: Predicate, observation: Observation) -> None:
    evidence, journal = observation.evidence, tab.journal
    unfinished = any(request.ending is None and request.attribution.counts for request in evidence.requests)
    if observation.long_timers or unfinished or not evidence.settled or evidence.escaped:
        seen = max(
            (record.seq for record in (*evidence.requests, *evidence.logs, *evidence.signals)), default=evidence.since
        )
        tab.state(_Passes).watched.append(_Pass(job, predicate, observation, seen, journal.clock(), seen))


async def revisions(tab: Tab) -> list[Revision]:
    """The passes that their own later work has broken. Each is given once."""
    watched, found = tab.state(_Passes).watched, []
    for one in list(watched):
        revision = await _rejudge(tab, one) if tab.journal.cursor > one.checked else None
        if (revision or tab.journal.clock() - one.at > SECONDS_KEPT) and one in watched:
            watched.remove(one)
            found += [revision] if revision else []
    return found


async def _rejudge(tab: Tab, one: _Pass) -> Revision | None:
    journal, first = tab.journal, one.observation.evidence
    window = Window(first.since, frozenset({one.job}))

    def later(records: list[R]) -> tuple[R, ...]:
        own = [
            r
            for r in records
            if r.cause and r.cause.job == one.job and (r.cause.caused or r.cause.adopted) and not r.cause.deep
        ]
        return window.copies(own)

    await gathering.close_unread_replies(tab, Window(one.cursor, window.jobs))
    cursor = journal.cursor
    requests, logs, signals = (
        later(journal.ledger.since(one.cursor)),
        later(journal.console_since(one.cursor)),
        later(journal.signals.since(one.cursor)),
    )
    # What is still open has broken nothing yet; it is looked at again with the next result.
    ended = tuple(request for request in requests if not request.open)
    one.checked = cursor if len(ended) == len(requests) else one.checked
    if not (ended or logs or signals):
        return None
    await gathering.read_bodies(tab, one.predicate, replace(first, requests=ended))
    evidence = replace(first, requests=first.requests + ended, logs=first.logs + logs, signals=first.signals + signals)
    judgement = decide(one.predicate, evidence)
    if judgement.verified is Verified.YES:
        return None
    return Revision(action_id(one.job), Verified.YES, judgement.verified, judgement.because)
