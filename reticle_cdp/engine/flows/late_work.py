"""Waits for the work that a replay's steps left running, since no later call could report its failure."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace

from ...browser.tab import Tab
from ...capture.attribution import chain_of
from ...capture.window import Window
from ...cdp.connection import Detached, Rejected
from ...claims.requests import is_own, is_write
from ...model.proof.events import Request
from ...model.proof.evidence import Evidence
from ...model.proof.records import Attribution
from ...protocols import operation_of
from ...verdict.revision import overturns
from ...verdict.settling import LONG_POLL, SLICE
from .. import sources
from ..call import Call
from ..proving import gathering
from ..proving.actions import check
from ..proving.explaining import with_causes
from ..proving.proof import Observation
from ..proving.revising import Pass, review, sequel_of
from ..proving.settling import fire_early
from .outcome import StepOutcome

MOST_ROUNDS = 40
# A chain of timers that has repeated one request this often is a heartbeat or a poll, and is no longer fired.
MOST_WRITE_BEATS, MOST_READ_BEATS = 3, 12


async def finish_late_work(call: Call, outcomes: list[StepOutcome], wait_ms: int, *, contradictions: bool) -> None:
    """Runs the steps' pending work to its end, and revises each step that it breaks."""
    tab, acts = call.tab, [step.evidence for step in outcomes if step.acted and step.evidence]
    if not acts:
        return
    first, clock, skips = acts[0], tab.journal.clock, []
    deadline = clock() + call.seconds(wait_ms)
    for _ in range(MOST_ROUNDS):
        # Replies come first, or a timer that was to abort a slow request would abort a healthy one.
        waited = await _await_replies(tab, first, deadline)
        skips.append(tab.journal.cursor)
        # A timer may send the tab to another site, which ends the app's work and is no fault.
        if tab.loss or not (await fire_early(tab, _endless_chains(tab, first)) or waited):
            break
        await check(call, None, since=None, wait_ms=min(wait_ms, LONG_POLL * 1000))
        if clock() > deadline:
            break
    if tab.closed or tab.crashed:
        tab.require_present()
    await _await_replies(tab, first, deadline)
    for step in outcomes:
        await _revise(call, step, tuple(skips), contradictions=contradictions and step.acted)


def _endless_chains(tab: Tab, first: Evidence) -> list[int]:
    timed = [request for request in tab.journal.ledger.since(first.since) if chain_of(request)]
    beats = Counter((chain_of(request), operation_of(request), is_write(request, first)) for request in timed)
    return [chain for (chain, _, writes), n in beats.items() if n >= (MOST_WRITE_BEATS if writes else MOST_READ_BEATS)]


async def _await_replies(tab: Tab, first: Evidence, deadline: float) -> bool:
    """Waits for writes until the deadline, and briefly for the actions' reads, since a write may follow one."""
    journal, waited, began = tab.journal, False, tab.journal.cursor
    window = Window.starting_at(journal, first.since)

    def is_awaited(request: Request) -> bool:
        whose = window.attribute(request)
        # A poll always has another request open, so only those that had begun already are waited for.
        if (
            not request.open
            or whose is Attribution.BACKGROUND
            or (whose is Attribution.RENEWING and request.seq > began)
        ):
            return False
        if is_write(request, first) and is_own(request, None, first):
            return True
        return whose is Attribution.ACTION and not request.asset and journal.clock() < request.at + LONG_POLL

    while any(map(is_awaited, journal.ledger.since(first.since))) and journal.clock() < deadline and not tab.loss:
        waited = True
        with suppress(Rejected, Detached):
            await gathering.close_unread_replies(tab, window)
        await tab.changed(SLICE)
    return waited


async def _revise(call: Call, step: StepOutcome, skips: tuple[int, ...], *, contradictions: bool) -> None:
    if step.evidence is None or not step.jobs:
        return
    one = Pass(step.claim, step.evidence, step.jobs, call.tab.journal.clock())
    sequel = replace(await sequel_of(call.tab, one), skips=skips, final=True)
    judgement, evidence = await review(call.tab, one, sequel, contradictions=contradictions)
    if evidence != step.evidence and overturns(judgement, step.verified):
        step.take(judgement, await sources.add_to_server_errors(call, await with_causes(call, step.claim, evidence)))
        step.because = f"Later: {step.because}"
        step.source = await sources.of_failure(call, Observation(judgement, evidence), None) or step.source
    else:
        step.evidence = evidence
