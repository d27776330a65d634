"""Tests the test: fails a flow's writes in the browser, one step at a time, to see whether its claims notice."""

from dataclasses import replace
from enum import StrEnum

from ...browser.sealing.intercepting import Intercepted, Interceptor
from ...browser.sealing.replies import answer_500, shape_of
from ...claims.requests import is_write, own_writes
from ...model.proof.events import Request
from ...model.proof.verdicts import Reason
from ...model.support.hosts import endpoint_of, short_url
from ...model.wire import Wire
from ...workspace.formats.flow import Flow
from ...workspace.formats.runs import ReplayStatus
from .isolating import Replayer, Tabs
from .outcome import StepOutcome


class Fate(StrEnum):
    """The worst first."""

    SURVIVED = "survived"
    INCONCLUSIVE = "inconclusive"
    KILLED = "killed"


class Mutation(Wire):
    step: int
    write: str
    outcome: Fate


class Mutated(Wire):
    outcome: Fate
    because: str
    mutations: list[Mutation]
    advice: str | None = None


async def mutate(replayer: Replayer, flow: Flow) -> Mutated:
    """A flow that fails anyway would seem to notice anything, so it is first replayed as it is."""
    healthy = await replayer.replay(flow)
    if healthy.status is not ReplayStatus.OK:
        return Mutated(Fate.INCONCLUSIVE, f"The flow does not pass as it is. {healthy.what_changed}", [])
    mutations, reasons = [], dict[Fate, str]()
    for step in healthy.outcomes:
        writes = own_writes(step.claim, step.evidence) if step.acted and step.evidence else []
        if succeeded := [write for write in writes if write.ok]:
            name = f"{succeeded[0].method} {short_url(endpoint_of(succeeded[0].url), healthy.app_url):.120}"
            fate, because = await _fail(replayer, flow, step, succeeded, name)
            mutations.append(Mutation(step.index, name, fate))
            reasons.setdefault(fate, because)
    if not mutations:
        return Mutated(Fate.INCONCLUSIVE, "The flow sends no successful write of its own.", [])
    worst = next(fate for fate in Fate if fate in reasons)
    advice = "Add a net claim with the write's status to that step." if worst is Fate.SURVIVED else None
    return Mutated(worst, reasons[worst], mutations, advice)


async def _fail(
    replayer: Replayer, flow: Flow, step: StepOutcome, writes: list[Request], name: str
) -> tuple[Fate, str]:
    shapes, armed, evidence = set(map(shape_of, writes)), False, step.evidence
    failed: list[Intercepted] = []
    interceptors: list[Interceptor] = []
    assert evidence is not None

    async def before_step(index: int) -> None:
        nonlocal armed
        if index == step.index:
            armed = True
            await interceptors[0].go_ahead_of_service_worker(*writes)

    async def policy(one: Intercepted) -> None:
        if armed and shape_of(one.request) in shapes and is_write(one.request, evidence):
            failed.append(one)
            answer_500(one)
        else:
            one.paused.pass_on()

    async def prepare(tabs: Tabs) -> None:
        interceptors.append(Interceptor(tabs[flow.steps[step.index].actor], policy))
        await interceptors[0].start()

    options = replace(replayer.options, contradictions=False, before_step=before_step)
    result = await replayer.replay(flow, options, prepare)
    deciding = result.deciding
    if not failed:
        return Fate.INCONCLUSIVE, f"This time the write was not sent. {result.what_changed}"
    if result.status is ReplayStatus.OK:
        return Fate.SURVIVED, f"Every claim held though {name} got 500."
    noticed = deciding and deciding.judgement and deciding.judgement.reason is Reason.ASSERTION_FAILED
    return Fate.KILLED if noticed else Fate.INCONCLUSIVE, result.what_changed
