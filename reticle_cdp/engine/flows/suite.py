"""Runs flows side by side, each in a fresh context, and keeps the run."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from ...browser.storage.seeding import Seed
from ...cdp.connection import CdpError
from ...model.errors import ReticleError
from ...model.flows.flow import Flow
from ...model.flows.runs import Agent, FlowReport, Profile, Project, ReplayStatus, Run, Trigger
from ...workspace.flows import Entry
from ...workspace.runs import save_run
from ..call import OUT_OF_TIME, Call
from ..leases import fresh_tab, login_for
from .coverage import Coverage
from .outcome import Replay
from .replaying import RUN_LONGER, ReplayOptions, replay
from .reporting import RunBuilder


@dataclass(frozen=True, kw_only=True)
class SuiteOptions:
    """What a command can ask of a suite beyond the body of `POST /verify`."""

    labels: list[str] | None = None
    timeout_ms: int | None = None
    on_start: Callable[[int], None] = lambda total: None
    on_flow: Callable[[FlowReport], None] = lambda report: None


class SuiteRun(NamedTuple):
    run: Run
    screenshots: dict[int, bytes]
    warning: str | None = None
    """Why the run could not be saved."""


@dataclass(kw_only=True)
class Plan:
    entries: list[Entry]
    app_url: str
    confirm_dangerous: bool
    options: SuiteOptions = field(default_factory=SuiteOptions)
    named: bool = False
    """The flows were asked for by name, so drafts and quarantined ones run too."""
    parallel: int | None = None
    profile: Profile = Profile.DEV
    project: Project = field(default_factory=Project)
    agent: Agent = "unknown"
    trigger: Trigger = field(default_factory=Trigger)


def with_labels(entries: list[Entry], labels: list[str] | None) -> list[Entry]:
    """A file that cannot be read is kept, because its labels are not known."""
    return [entry for entry in entries if not labels or not entry.flow or set(labels) & set(entry.flow.labels)]


async def replay_afresh(call: Call, flow: Flow, options: ReplayOptions, seed: Seed | None) -> Replay:
    async with fresh_tab(call, seed) as tab:
        return await replay(call, tab, flow, options)


async def run_suite(call: Call, plan: Plan) -> SuiteRun:
    seed, began = await login_for(call, plan.app_url), time.monotonic()
    builder = RunBuilder(plan.profile, call.services.redactor)
    queue, halted = iter(enumerate(plan.entries)), list[Replay]()
    call.workspace.config()  # A broken config file fails the call now, not each flow later.
    plan.options.on_start(len(plan.entries))

    async def work() -> None:
        for position, entry in queue:
            if entry.flow is None or (entry.flow.status != "active" and not plan.named):
                plan.options.on_flow(builder.add_unplayed(position, entry))
                continue
            if halted:
                result = Replay(entry.flow, obstacle=(halted[0].what_changed, halted[0].next_action))
            else:
                result = await _run_flow(call, entry, plan, seed)
            halted.extend([result] if result.halted else [])
            plan.options.on_flow(builder.add(position, entry, result))

    workers = [asyncio.create_task(work()) for _ in range(plan.parallel or call.services.settings.max_contexts)]
    try:
        await asyncio.gather(*workers)
    finally:
        for worker in workers:
            worker.cancel()
        await asyncio.wait(workers)
    name = plan.project.name or call.workspace.root.name
    project = replace(plan.project, name=name, preview_url=plan.app_url)
    run = builder.finish(project, plan.agent, plan.trigger, time.monotonic() - began)
    try:
        await asyncio.to_thread(save_run, call.workspace, run, builder.screenshots)
    except ReticleError as error:
        return SuiteRun(run, builder.screenshots, f"The run was not saved. {error.error}")
    return SuiteRun(run, builder.screenshots)


async def _run_flow(call: Call, entry: Entry, plan: Plan, seed: Seed | None) -> Replay:
    flow = entry.flow
    assert flow is not None
    if call.time_left <= 0:
        return Replay(flow, obstacle=(f"{OUT_OF_TIME} before this flow began.", RUN_LONGER))
    try:
        async with fresh_tab(call, seed) as tab:
            coverage = Coverage(tab) if entry.saved else None
            before_step = (lambda _: coverage.take()) if coverage else None
            options = ReplayOptions(
                plan.app_url, plan.confirm_dangerous, plan.options.timeout_ms, screenshot=True, before_step=before_step
            )
            result = await replay(call, tab, flow, options)
            if coverage and result.status is ReplayStatus.OK:
                await coverage.keep(call.workspace, flow)
            return result
    except ReticleError as error:
        return Replay(flow, obstacle=(error.error, error.recovery))
    except CdpError:
        return Replay(flow, obstacle=("The browser did not open a context for the flow.", "Run the flow again."))
