"""Runs flows side by side, each in a fresh context, and keeps the run."""

import asyncio
import dataclasses
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from ...cdp.connection import CdpError
from ...model.errors import Code, ReticleError
from ...model.faults import faults_in
from ...workspace.flows import Entry
from ...workspace.formats.flow import Flow
from ...workspace.formats.runs import FlowReport, ReplayStatus, Run
from ...workspace.runs import save_run
from ..arguments import VerifyBody
from ..call import OUT_OF_TIME, Call
from ..faults.proof import contexts_for_trials
from ..leases import adopt_login, fresh_tab
from .coverage import Coverage
from .outcome import Replay
from .replaying import RUN_LONGER, ReplayOptions, replay
from .reporting import RunBuilder


@dataclass(frozen=True, kw_only=True)
class SuiteOptions:
    """What can be asked of a suite beyond the body of `POST /verify`."""

    labels: list[str] | None = None
    parallel: int | None = None
    timeout_ms: int | None = None
    on_start: Callable[[int], None] = lambda total: None
    on_flow: Callable[[FlowReport], None] = lambda report: None


class SuiteRun(NamedTuple):
    run: Run
    screenshots: dict[int, bytes]
    warning: str | None = None
    """Why the run could not be saved."""


def with_labels(entries: list[Entry], labels: list[str] | None) -> list[Entry]:
    """A file that cannot be read is kept, because its labels are not known."""
    return [entry for entry in entries if not labels or not entry.flow or set(labels) & set(entry.flow.labels)]


async def replay_afresh(call: Call, flow: Flow, options: ReplayOptions) -> Replay:
    async with fresh_tab(call) as tab:
        return await replay(call, tab, flow, options)


async def run_suite(
    call: Call, entries: list[Entry], app_url: str, request: VerifyBody, options: SuiteOptions
) -> SuiteRun:
    """A draft or quarantined flow is skipped, unless the request names it."""
    await adopt_login(call, app_url)
    began = time.monotonic()
    faults = faults_in(request.faults)
    replaying = ReplayOptions(app_url, request.confirm_dangerous, options.timeout_ms, screenshot=True, faults=faults)
    at_once = _flows_at_once(call, options.parallel, 1 + contexts_for_trials(faults))
    builder = RunBuilder(request.profile, call.services.redactor)
    queue, halted = iter(enumerate(entries)), list[Replay]()
    call.workspace.config()  # A broken config file fails the call now, not each flow later.
    options.on_start(len(entries))

    async def work() -> None:
        for position, entry in queue:
            if entry.flow is None or (entry.flow.status != "active" and not request.names):
                options.on_flow(builder.add_skipped(position, entry))
                continue
            if halted:
                result = Replay(entry.flow, obstacle=(halted[0].what_changed, halted[0].next_action))
            else:
                result = await _run_flow(call, entry, replaying)
            halted.extend([result] if result.halted else [])
            options.on_flow(builder.add(position, entry, result))

    workers = [asyncio.create_task(work()) for _ in range(at_once)]
    try:
        await asyncio.gather(*workers)
    finally:
        for worker in workers:
            worker.cancel()
        await asyncio.wait(workers)
    name = request.project.name or call.workspace.root.name
    project = replace(request.project, name=name, preview_url=app_url)
    trigger = replace(request.trigger, kind=request.trigger.kind or "manual")
    run = builder.finish(project, request.agent, trigger, time.monotonic() - began)
    try:
        await asyncio.to_thread(save_run, call.workspace, run, builder.screenshots)
    except ReticleError as error:
        return SuiteRun(run, builder.screenshots, f"The run was not saved. {error.error}")
    return SuiteRun(run, builder.screenshots)


def _flows_at_once(call: Call, asked: int | None, contexts_each: int) -> int:
    """Flows that held every context would wait for ever for their trials'."""
    if not (fitting := call.services.settings.max_contexts // contexts_each):
        recovery = f"Set RETICLE_MAX_CONTEXTS to {contexts_each} or more."
        raise ReticleError(Code.CONFLICT, f"A flow with fault trials needs {contexts_each} contexts.", recovery)
    return min(asked or fitting, fitting)


async def _run_flow(call: Call, entry: Entry, options: ReplayOptions) -> Replay:
    flow = entry.flow
    assert flow is not None
    if call.time_left <= 0:
        return Replay(flow, obstacle=(f"{OUT_OF_TIME} before this flow began.", RUN_LONGER))
    try:
        async with fresh_tab(call) as tab:
            coverage = Coverage(tab) if entry.saved else None

            async def before_step(index: int) -> None:
                if coverage:
                    coverage.take()

            result = await replay(call, tab, flow, dataclasses.replace(options, before_step=before_step))
            if coverage and result.status is ReplayStatus.OK:
                await coverage.keep(call.workspace, flow)
            return result
    except ReticleError as error:
        return Replay(flow, obstacle=(error.error, error.recovery))
    except CdpError:
        return Replay(flow, obstacle=("The browser did not open a context for the flow.", "Run the flow again."))
