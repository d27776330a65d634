"""What the steps left running. No next result will carry a late correction, so the replay waits for it here."""

from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from typing import TypeVar

from msgspec.structs import replace

from ...browser.tab import Tab
from ...capture.window import Window
from ...cdp.connection import Detached, Rejected
from ...model.events import Request
from ...model.evidence import Channel, Coverage, Evidence
from ...model.records import LOAD_JOB, Attribution, Record
from ...model.verdicts import Tier, Verified
from ...protocols import identity
from ...verdict.decide import decide
from ...verdict.requests import describe, is_own, is_write
from ...verdict.writes import claims_on, fault_of
from .. import gathering, sources
from ..call import Call
from ..proof import Observation
from ..proving import check
from ..settling import LONG_POLL, SLICE
from ..watching import only_advised
from .outcome import Played

R = TypeVar("R", bound=Record)

LONGEST_TIMER_MS = 5000
MOST_ROUNDS = 5
_SEVERITY = {Verified.YES: 0, Verified.NO_FAULT: 0, Verified.UNKNOWN: 1, Verified.NO: 2}


async def see_out(call: Call, played: list[Played], wait_ms: int, *, contradictions: bool) -> str | None:
    """Revises the steps that their later work breaks. Gives what else casts doubt on the flow, if anything."""
    tab, acts = call.tab, [step.evidence for step in played if step.acted and step.evidence]
    if not acts:
        return None
    first = acts[0]
    deadline = tab.journal.clock() + call.seconds(wait_ms)
    firings = []
    for _ in range(MOST_ROUNDS):
        # Replies come first, or a timer that was to abort a slow request would abort a healthy one.
        waited = await _await_replies(tab, first, deadline)
        firings.append(tab.journal.cursor)
        # A timer may send the tab to another site, which ends the app's work and is no fault.
        if tab.loss or not (await _fire_early(tab) or waited):
            break
        await check(call, None, since=None, wait_ms=min(wait_ms, LONG_POLL * 1000))
    if tab.closed or tab.crashed:
        tab.require_present()
    await _await_replies(tab, first, deadline)
    for step in played:
        await _judge_again(call, step, firings, contradictions=contradictions and step.acted)
    if tab.journal.coverage(Channel.WRITES, first.since) is Coverage.BUFFER_LOSS:
        return "The flow sent more writes than are kept, so a late failure may have gone unseen."
    return await _stray_fault(tab, played, first) if contradictions else None


async def _fire_early(tab: Tab) -> int:
    fired = 0
    for frame in await tab.documents():
        try:
            fired += await (await frame.document.main()).call("fireEarly", LONGEST_TIMER_MS) if frame.document else 0
        except (Rejected, Detached):  # A timer navigated.
            fired += 1
    return fired


def _is_own_write(request: Request, evidence: Evidence) -> bool:
    return is_write(request, evidence) and is_own(request, None, evidence)


def _is_routine(request: Request) -> bool:
    cause = request.cause
    return bool(cause and cause.deep) or (request.recurring and not (cause and cause.caused))


async def _await_replies(tab: Tab, first: Evidence, deadline: float) -> bool:
    """Writes are waited for until the deadline; the actions' reads, on which a write may follow, for a while."""
    clock, waited = tab.journal.clock, False

    def holds(request: Request) -> bool:
        if not request.open or _is_routine(request):
            return False
        traced = bool(request.cause and request.cause.caused) and not request.asset
        return _is_own_write(request, first) or (traced and clock() < request.at + LONG_POLL)

    while any(map(holds, tab.journal.ledger.since(first.since))) and clock() < deadline and not tab.loss:
        waited = True
        with suppress(Rejected, Detached):
            await gathering.close_unread_replies(tab, Window.starting_at(tab.journal, first.since))
        await tab.changed(SLICE)
    return waited


async def _judge_again(call: Call, step: Played, firings: list[int], *, contradictions: bool) -> None:
    tab, first, journal = call.tab, step.evidence, call.tab.journal
    if first is None or not step.jobs:
        return
    window = Window(first.since, step.jobs)

    def later(records: Sequence[R], known: Sequence[R]) -> tuple[R, ...]:
        seen = {record.seq for record in known}
        traced = [r for r in records if r.cause and (r.cause.caused or r.cause.adopted) and not r.cause.deep]
        return window.copies(
            r for r in traced if r.seq not in seen and r.cause and r.cause.job in step.jobs - {LOAD_JOB}
        )

    known = tuple(request for request in first.requests if not request.open)
    requests = tuple(r for r in later(journal.ledger.since(first.since), known) if not r.open or is_write(r, first))
    everything = journal.ledger.since(first.since)
    requests = tuple(r for r in requests if claims_on(r, step.claim) or not _is_heartbeat(r, everything, firings))
    logs = later(journal.console_since(first.since), first.logs)
    signals = later(journal.signals.since(first.since), first.signals)
    if not (requests or logs or signals):
        return
    await gathering.read_bodies(tab, step.claim, replace(first, requests=requests))
    merged = {request.seq: request for request in (*first.requests, *requests)}
    evidence = replace(
        first,
        requests=tuple(merged[seq] for seq in sorted(merged)),
        logs=first.logs + logs,
        signals=first.signals + signals,
    )
    judgement = decide(step.claim, evidence, contradictions=contradictions)
    if _SEVERITY[judgement.verified] > _SEVERITY[step.verified] and not only_advised(judgement):
        step.take(judgement, evidence)
        step.because = f"Later: {step.because}"
        step.source = await sources.of_failure(call, Observation(judgement, evidence), None) or step.source
    else:
        step.evidence = evidence


def _is_heartbeat(request: Request, everything: list[Request], firings: list[int]) -> bool:
    """A success that its own chain of timers repeats at a later firing is a poll's beat, and no double submit."""
    chain = request.cause.chain if request.cause and request.ok else 0
    return bool(chain) and any(
        bisect_left(firings, other.seq) < bisect_left(firings, request.seq)
        and identity(other) == identity(request)
        for other in everything
        if other.ok and other.cause and other.cause.chain == chain
    )


async def _stray_fault(tab: Tab, played: list[Played], first: Evidence) -> str | None:
    """A write that no step's verdict took in, because its cause could not be traced, may yet be a step's."""
    counted = {
        request.seq
        for step in played
        if step.acted and step.evidence
        for request in step.evidence.requests
        if request.attribution is Attribution.BACKGROUND or (request.attribution.counts and not request.open)
    }
    writes = [r for r in tab.journal.ledger.since(first.since) if _is_own_write(r, first) and not _is_routine(r)]
    strays = tuple(replace(write) for write in writes if write.seq not in counted)
    await gathering.read_bodies(tab, None, replace(first, requests=strays))
    for write in strays:
        finding = fault_of(write, writes, None, first)
        if write.open or (finding and finding.kind.tier is Tier.NO):
            return f"{finding.counter if finding else describe(write, first)}, and it may be the work of a step."
    return None
