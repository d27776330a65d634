"""Tests the test: fails a flow's writes in the browser, one step at a time, to see whether its claims notice."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum

from ...browser.overrides import Fulfil, Rule, intercepting
from ...browser.storage.seeding import Seed
from ...model.flows.flow import Flow
from ...model.flows.runs import ReplayStatus
from ...model.proof.events import Request
from ...model.proof.verdicts import Reason
from ...model.support.hosts import endpoint_of, short_url
from ...verdict.requests import is_write, own_writes
from ..call import Call
from ..leases import fresh_tab
from .outcome import StepOutcome
from .replaying import ReplayOptions, replay
from .suite import replay_afresh

FAULT = Fulfil(500, b'{"error":"reticle-cdp failed this write on purpose"}')
_ID = re.compile(r"/[^/]*\d[^/]*")


class Fate(StrEnum):
    """The worst first."""

    SURVIVED = "survived"
    INCONCLUSIVE = "inconclusive"
    KILLED = "killed"


@dataclass(frozen=True)
class Mutant:
    fate: Fate
    because: str
    step: int | None = None
    write: str | None = None


async def mutate(call: Call, flow: Flow, options: ReplayOptions, seed: Seed | None) -> list[Mutant]:
    """A flow that fails anyway would seem to notice anything, so it is first replayed as it is."""
    healthy = await replay_afresh(call, flow, options, seed)
    if healthy.status is not ReplayStatus.OK:
        return [Mutant(Fate.INCONCLUSIVE, f"The flow does not pass as it is. {healthy.what_changed}")]
    mutants = []
    for step in healthy.outcomes:
        writes = own_writes(step.claim, step.evidence) if step.acted and step.evidence else []
        if succeeded := [write for write in writes if write.ok]:
            mutants.append(await _fail(call, flow, options, seed, step, succeeded))
    return mutants or [Mutant(Fate.INCONCLUSIVE, "The flow sends no successful write of its own.")]


def _shape(request: Request) -> tuple[str, str]:
    """The same on another run, whose ids differ."""
    return request.method, _ID.sub("/:id", endpoint_of(request.url))


async def _fail(
    call: Call, flow: Flow, options: ReplayOptions, seed: Seed | None, step: StepOutcome, writes: list[Request]
) -> Mutant:
    shapes, armed, evidence = set(map(_shape, writes)), False, step.evidence
    assert evidence is not None

    def before_step(index: int) -> None:
        nonlocal armed
        armed = index >= step.index

    rule = Rule(lambda request: armed and _shape(request) in shapes and is_write(request, evidence), FAULT)
    async with fresh_tab(call, seed) as tab, intercepting(tab, rule):
        result = await replay(call, tab, flow, replace(options, contradictions=False, before_step=before_step))
    write = f"{writes[0].method} {short_url(endpoint_of(writes[0].url), options.app_url):.120}"
    deciding = result.deciding
    if not rule.hits:
        return Mutant(Fate.INCONCLUSIVE, f"This time the write was not sent. {result.what_changed}", step.index, write)
    if result.status is ReplayStatus.OK:
        return Mutant(Fate.SURVIVED, f"Every claim held though {write} got 500.", step.index, write)
    noticed = deciding and deciding.judgement and deciding.judgement.reason is Reason.ASSERTION_FAILED
    return Mutant(Fate.KILLED if noticed else Fate.INCONCLUSIVE, result.what_changed, step.index, write)
