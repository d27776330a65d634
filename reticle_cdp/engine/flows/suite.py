"""Runs flows side by side, each in a fresh context, and keeps the run."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from ...model.errors import ReticleError
from ...model.faults import faults_in
from ...workspace.flows import Entry
from ...workspace.formats.runs import FlowReport, Run
from ...workspace.needs import digest_with_needs
from ...workspace.runs import save_run
from ..arguments import VerifyBody
from ..call import Call
from .isolating import Logins, Replayer
from .replaying import ReplayOptions
from .reporting import RunBuilder


@dataclass(frozen=True, kw_only=True)
class SuiteOptions:
    """What can be asked of a suite beyond the body of `POST /verify`."""

    labels: list[str] | None = None
    parallel: int | None = None
    timeout_ms: int | None = None
    picture_steps: bool = False
    others: Sequence[Entry] = ()
    """Flows that may be needed, or may need these, beside those that are to run."""
    logins: Logins | None = None
    """For a caller that runs one suite in several calls."""
    on_start: Callable[[int], None] = lambda total: None
    on_flow: Callable[[FlowReport], None] = lambda report: None


class SuiteRun(NamedTuple):
    run: Run
    screenshots: dict[str, bytes]
    warning: str | None = None
    """Why the run could not be saved."""


def with_labels(entries: list[Entry], labels: list[str] | None) -> list[Entry]:
    """A file that cannot be read is kept, because its labels are not known."""
    return [entry for entry in entries if not labels or not entry.flow or set(labels) & set(entry.flow.labels)]


async def run_suite(
    call: Call, entries: list[Entry], app_url: str, request: VerifyBody, options: SuiteOptions
) -> SuiteRun:
    """A draft or quarantined flow is skipped, unless the request names it."""
    began, builder = time.monotonic(), RunBuilder(request.profile, call.services.redactor)
    replaying = ReplayOptions(
        app_url,
        request.confirm_dangerous,
        options.timeout_ms,
        screenshot=True,
        picture_steps=options.picture_steps,
        faults=faults_in(request.faults),
    )
    replayer = await Replayer.of(call, [*options.others, *entries], replaying, options.logins)
    replayer.covers, logins = True, replayer.logins
    at_once = min(options.parallel or len(entries), len(entries), call.services.settings.max_contexts) or 1
    queue = iter(enumerate(entries))
    call.workspace.config()  # A broken config file fails the call now, not each flow later.
    options.on_start(len(entries))

    async def work() -> None:
        for position, entry in queue:
            skipped = entry.flow is not None and entry.flow.status != "active" and not request.names
            entry = entry if skipped else logins.checked(entry)
            if entry.flow is None or skipped:
                options.on_flow(builder.add_skipped(position, entry))
            else:
                digest = digest_with_needs(entry.flow, logins.flow) if entry.saved else None
                options.on_flow(builder.add(position, entry.name, await replayer.run(entry), digest))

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
