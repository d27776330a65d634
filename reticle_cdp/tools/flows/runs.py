"""POST /verify, and reticle_run_export."""

import asyncio
import dataclasses
from typing import Annotated, Any, Literal

from msgspec import Meta
from msgspec.structs import replace

from ...actions.core.flow_steps import check_step
from ...engine.arguments import VerifyBody
from ...engine.call import Call
from ...engine.flows.suite import SuiteOptions, SuiteRun, run_suite, with_labels
from ...model.errors import Code, ReticleError, bad_arguments
from ...model.wire import Wire
from ...workspace.flows import Entry, entries
from ...workspace.formats.parsing import parse_flow
from ...workspace.formats.runs import Run
from ...workspace.project import Workspace
from ...workspace.runs import FOLDER, load_run, load_screenshots
from ..operation import Operation

MOST_INLINE_BYTES = 16_000


class RunAnswer(Wire):
    run: Run
    warning: str | None = None


class ExportArgs(Wire):
    run_id: Annotated[str, Meta(max_length=1000)] | None = None
    format: Literal["json", "report", "html", "junit"] = "json"


class Exported(Wire):
    run_id: str
    path: str
    run: Run | None = None
    report: str | None = None
    content: str | None = None
    """The file at `path`, if it is short."""


@Operation("run_export", drives=False)
async def export(call: Call, args: ExportArgs) -> Exported:
    """Give a saved run, the latest by default, as json, a text report, html or junit."""
    return await asyncio.to_thread(_export, call.workspace, args)


def _export(workspace: Workspace, args: ExportArgs) -> Exported:
    from ...workspace.reports import html, junit, text

    run = load_run(workspace, args.run_id)
    path = workspace.path(FOLDER, run.run_id, {"html": ".html", "junit": ".xml"}.get(args.format, ".json"))
    exported = Exported(run.run_id, workspace.shown(path))
    if args.format == "json":
        return replace(exported, run=run)
    if args.format == "report":
        return replace(exported, report=text.text_report(run))
    is_html = args.format == "html"
    content = html.html_report(run, load_screenshots(workspace, run)) if is_html else junit.junit_report(run)
    workspace.write(path, content)
    return replace(exported, content=content.decode() if len(content) <= MOST_INLINE_BYTES else None)


@Operation("verify", route="/verify", drives=True, bounded=False)
async def verify(call: Call, body: VerifyBody) -> RunAnswer:
    """Replay the saved flows, or those in the body, each in a fresh context. The run is also saved."""
    finished = await run_requested(call, body, SuiteOptions())
    return RunAnswer(finished.run, finished.warning)


async def run_requested(call: Call, body: VerifyBody, options: SuiteOptions) -> SuiteRun:
    app_url = body.project.preview_url or call.services.settings.drive or await _session_url(call)
    call.services.browser.origins.require(app_url)
    if body.flows is None:
        chosen = await asyncio.to_thread(entries, call.workspace, body.names)
    else:
        given = _given(body.flows)
        absent = ReticleError(Code.NOT_FOUND, "No flow in the request has this name.", "Name only flows that it holds.")
        chosen = [given.get(name) or Entry(name, fault=absent) for name in dict.fromkeys(body.names or given)]
        options = dataclasses.replace(options, others=list(given.values()))
    if chosen:
        await call.services.browser.connect(may_launch=True)
        call.services.browser.origins.require(app_url)  # The debugging port is known only now.
    return await run_suite(call, with_labels(chosen, options.labels), app_url, body, options)


async def _session_url(call: Call) -> str:
    await call.services.browser.connect(may_launch=False)
    call.services.clients.forget_closed(call.caller.client)
    try:
        return call.implied_tab().url
    except ReticleError as error:
        raise ReticleError(error.code, error.error, "Say where the app is, in project.previewUrl.") from None


def _given(flows: list[dict[str, Any]]) -> dict[str, Entry]:
    found: dict[str, Entry] = {}
    for index, raw in enumerate(flows):
        try:
            flow = parse_flow({"name": f"flow-{index}"} | raw, check=check_step)
        except ValueError as error:
            raise bad_arguments(f"`flows[{index}]` is not valid: {error}.", "Mend the flow at that place.") from None
        name = flow.name
        while name in found:
            name += f"-{index}"
        found[name] = Entry(name, replace(flow, name=name), saved=False)
    return found
