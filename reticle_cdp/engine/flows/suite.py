"""Runs flows side by side, each in a fresh context, and keeps the run."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ...browser.origins import origin_of
from ...browser.storage.seeding import Seed, seed_from
from ...browser.tab import Tab
from ...cdp.connection import CdpError
from ...model.errors import ReticleError
from ...model.flows.flow import Flow
from ...model.flows.runs import Agent, FlowReport, Profile, Project, ReplayStatus, Run, Trigger
from ...workspace.flows import Entry
from ...workspace.runs import save_run
from ..call import Call
from ..leases import fresh_tab
from .coverage import Coverage
from .outcome import Replay
from .replaying import OUT_OF_TIME, RUN_LONGER, Terms, replay
from .reporting import RunBuilder


@dataclass
class Host:
    """What a command that runs the dispatch in its own process adds to `POST /verify`. One of the services' slots."""

    seed: Seed | None = None
    labels: list[str] | None = None
    timeout_ms: int | None = None
    on_plan: Callable[[int], None] = lambda total: None
    on_flow: Callable[[FlowReport], None] = lambda report: None
    on_run: Callable[[Run, dict[int, bytes]], None] = lambda run, screenshots: None


@dataclass(kw_only=True)
class Plan:
    entries: list[Entry]
    terms: Terms
    seed: Seed | None = None
    named: bool = False
    """The flows were asked for by name, so drafts and quarantined ones run too."""
    parallel: int | None = None
    profile: Profile = Profile.DEV
    project: Project = field(default_factory=Project)
    agent: Agent = "unknown"
    trigger: Trigger = field(default_factory=Trigger)


def with_labels(entries: list[Entry], labels: list[str] | None) -> list[Entry]:
    """A broken file's labels are not known, so it stays."""
    return [entry for entry in entries if not labels or not entry.flow or set(labels) & set(entry.flow.labels)]


def session_on(call: Call, app_url: str) -> Tab | None:
    """The caller's session if it shows that app, or else the only one that does and is nobody's lease."""
    showing = [tab for tab in call.services.browser.sessions() if origin_of(tab.url) == origin_of(app_url)]
    with suppress(ReticleError):
        if showing and (tab := call.session or call.services.clients.implied(call.caller.client)) in showing:
            return tab
    unleased = [tab for tab in showing if not tab.leased]
    return unleased[0] if len(unleased) == 1 else None


async def seed_for(call: Call, app_url: str) -> Seed | None:
    """Signed out, a healthy app would fail its flows; so a session that cannot be read is a refusal."""
    if seed := call.services.state(Host).seed:
        return seed
    tab = session_on(call, app_url)
    return await seed_from(tab) if tab and not tab.loss else None


def app_of(call: Call) -> str:
    """For a tool: the session's app, or with no session, the one given to `--drive`."""
    if call.session is None and call.services.settings.drive:
        return call.services.settings.drive
    return (call.session or call.services.clients.implied(call.caller.client)).url


async def replay_afresh(call: Call, flow: Flow, terms: Terms, seed: Seed | None) -> Replay:
    async with fresh_tab(call, seed) as tab:
        return await replay(call, tab, flow, terms)


async def run_suite(call: Call, plan: Plan) -> tuple[Run, str | None]:
    """The run, and a warning if it could not be saved."""
    host, began = call.services.state(Host), time.monotonic()
    builder = RunBuilder(plan.profile, call.services.redactor)
    queue, halted = iter(enumerate(plan.entries)), list[Replay]()
    call.workspace.config()
    host.on_plan(len(plan.entries))

    async def work() -> None:
        for position, entry in queue:
            if entry.flow is None or (entry.flow.status != "active" and not plan.named):
                host.on_flow(builder.add_unplayed(position, entry))
                continue
            if halted:
                result = Replay(entry.flow, obstacle=(halted[0].what_changed, halted[0].next_action))
            else:
                result = await _run_flow(call, entry, plan)
            halted.extend([result] if result.halted else [])
            host.on_flow(builder.add(position, entry, result))

    workers = [asyncio.create_task(work()) for _ in range(plan.parallel or call.services.settings.max_contexts)]
    try:
        await asyncio.gather(*workers)
    finally:
        for worker in workers:
            worker.cancel()
        await asyncio.wait(workers)
    run = builder.finish(plan.project, plan.agent, plan.trigger, time.monotonic() - began)
    host.on_run(run, builder.screenshots)
    try:
        await asyncio.to_thread(save_run, call.workspace, run, builder.screenshots)
    except ReticleError as error:
        return run, f"The run was not saved. {error.error}"
    return run, None


async def _run_flow(call: Call, entry: Entry, plan: Plan) -> Replay:
    flow = entry.flow
    assert flow is not None
    if call.time_left <= 0:
        return Replay(flow, obstacle=(f"{OUT_OF_TIME} before this flow began.", RUN_LONGER))
    try:
        async with fresh_tab(call, plan.seed) as tab:
            coverage = Coverage(tab) if entry.saved else None
            terms = replace(plan.terms, screenshot=True, before_step=lambda _: coverage.take() if coverage else None)
            result = await replay(call, tab, flow, terms)
            if coverage and result.status is ReplayStatus.OK:
                await coverage.keep(call.workspace, flow)
            return result
    except ReticleError as error:
        return Replay(flow, obstacle=(error.error, error.recovery))
    except CdpError:
        return Replay(flow, obstacle=("The browser did not open a context for the flow.", "Run the flow again."))
