"""Late correction: a pass is judged again when work follows it, and the client that was told `yes` hears of it."""

import asyncio
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from dataclasses import replace as amended

from msgspec.structs import replace

from ...browser.tab import Tab
from ...capture.attribution import descends_from, is_another_actions
from ...capture.journal import Journal
from ...capture.window import Window
from ...cdp.connection import CdpError
from ...model.proof.evidence import Channel, Coverage, Evidence
from ...model.proof.records import Attribution, Record
from ...model.proof.verdicts import Judgement, Revision, Verified
from ...predicates import Predicate
from ...verdict.revision import Sequel, judge_again, late_requests, overturns
from ..call import Call
from . import gathering
from .explaining import MOST_GISTS, read_gist
from .proof import action_id

MOST_PASSES = 100
"""Counted apart for passes with a claim and without. A sequence has no more steps, so all of them are kept."""
SECONDS_KEPT = 600
# Repeating work counts as the action's for this long: enough for a countdown that ends in a write, but not for ever.
RENEWING_SECONDS_KEPT = 30


@dataclass(eq=False)
class Pass:
    """A verdict that later work may yet overturn."""

    predicate: Predicate | None
    evidence: Evidence
    jobs: frozenset[int]
    at: float
    client: str = ""
    checked: int = 0
    """Every record up to this cursor has been checked."""
    awaited: tuple[str, ...] = ()
    """The ids of its requests that were still open then."""
    next_input: float = math.inf

    @property
    def verified(self) -> Verified:
        return Verified.YES if self.predicate else Verified.NO_FAULT


@dataclass
class _Watched:
    passes: list[Pass] = field(default_factory=list)
    unreported: dict[str, list[Revision]] = field(default_factory=dict)
    """By client."""
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


def watch_pass(call: Call, predicate: Predicate | None, evidence: Evidence, jobs: frozenset[int]) -> None:
    passes, records = call.tab.state(_Watched).passes, (*evidence.requests, *evidence.logs, *evidence.signals)
    one = Pass(predicate, evidence, jobs, call.tab.journal.clock(), call.caller.client)
    one.checked = max([evidence.since, *(record.seq for record in records)])
    one.awaited = tuple(request.id for request in evidence.requests if request.open)
    passes.append(one)
    alike = [other for other in passes if (other.predicate is None) == (predicate is None)]
    if len(alike) > MOST_PASSES:
        passes.remove(alike[0])


async def take_revisions(call: Call) -> list[Revision]:
    """The caller's passes, in any tab, that later work has broken. Each is given once."""
    found = []
    for tab in list(call.services.browser.tabs.values()):
        found += await unreported_revisions(tab, call.caller.client)
        tab.state(_Watched).unreported.pop(call.caller.client, None)
    return found


async def unreported_revisions(tab: Tab, client: str) -> list[Revision]:
    watched, journal = tab.state(_Watched), tab.journal
    async with watched.lock:
        oldest = journal.clock() - SECONDS_KEPT
        watched.passes = [one for one in watched.passes if one.at > oldest]
        due, cursor = [one for one in watched.passes if one.client == client], journal.cursor
        since = min((one.checked for one in due), default=cursor)
        fresh = (
            *journal.ledger.since(since),
            *journal.console_since(since),
            *journal.signals.since(since),
            *journal.routes.since(since),
        )
        causes = {record.cause.job for record in fresh if record.cause}
        for one in due:
            # Once later input has come, only a pass's own work can bring news of it.
            is_over = one.next_input <= one.checked and not one.awaited and one.jobs.isdisjoint(causes)
            if not is_over and one in watched.passes and _has_news(journal, one, fresh):
                await _revise(tab, one)
            one.checked = cursor
    return watched.unreported.get(client, [])


def _has_news(journal: Journal, one: Pass, fresh: Sequence[Record]) -> bool:
    """A cheap test, so that a pass which nothing has followed is not judged again."""
    if any((request := journal.ledger.get(awaited)) is None or not request.open for awaited in one.awaited):
        return True
    if math.isinf(one.next_input):
        one.next_input = journal.next_input_after(max(one.jobs), one.evidence.since)
    return any(
        descends_from(record, one.jobs) or (record.seq < one.next_input and not record.recurring)
        for record in fresh
        if record.seq > one.checked
    )


async def _revise(tab: Tab, one: Pass) -> None:
    watched, sequel = tab.state(_Watched), await sequel_of(tab, one)
    # What is still open has broken nothing yet; it is looked at again once it has ended.
    one.awaited = tuple(r.id for r in late_requests(one.predicate, one.evidence, sequel) if r.open)
    judgement, _ = await review(tab, one, sequel)
    if overturns(judgement, one.verified):
        job = max(one.jobs)
        revision = Revision(action_id(job), one.verified, judgement.verified, judgement.because)
        watched.unreported.setdefault(one.client, []).append(revision)
        # An action and the asserts about it are corrected together, in one revision.
        watched.passes = [other for other in watched.passes if (other.client, max(other.jobs)) != (one.client, job)]


async def sequel_of(tab: Tab, one: Pass) -> Sequel:
    journal, since = tab.journal, one.evidence.since
    window = Window(since, one.jobs)
    with suppress(CdpError):  # A reply that cannot be closed stays open, and is looked at again.
        await gathering.close_unread_replies(tab, window)
    requests = window.copies(journal.ledger.since(since))
    logs, signals = window.copies(journal.console_since(since)), window.copies(journal.signals.since(since))

    def is_kept(record: Record) -> bool:
        return record.attribution is not Attribution.RENEWING or record.at - one.at < RENEWING_SECONDS_KEPT

    requests = tuple(r for r in requests if is_kept(r) and not is_another_actions(r, one.jobs))
    return Sequel(
        requests=requests,
        logs=logs,
        signals=signals,
        routes=window.copies(journal.routes.since(since)),
        traced=frozenset(r.seq for r in (*requests, *logs, *signals) if descends_from(r, one.jobs) and is_kept(r)),
        next_input=min(one.next_input, journal.next_input_after(max(one.jobs), since)),
    )


async def review(tab: Tab, one: Pass, sequel: Sequel, *, contradictions: bool = True) -> tuple[Judgement, Evidence]:
    """Reads the bodies that the later work needs, and judges again."""
    first = one.evidence
    late = tuple(late_requests(one.predicate, first, sequel))
    await gathering.read_bodies(tab, one.predicate, replace(first, requests=late))
    for request in [request for request in late if (request.status or 0) >= 400][:MOST_GISTS]:
        request.gist = (await read_gist(tab, request)).text
    lost = (Coverage.BUFFER_LOSS, Coverage.TRANSPORT_GAP)
    if sequel.final and tab.journal.coverage(Channel.WRITES, first.since) in lost:
        sequel = amended(sequel, writes_lost=True)
    return judge_again(one.predicate, first, sequel, contradictions=contradictions)
