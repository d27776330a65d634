"""`verify`: a run from a shell, with no daemon."""

import json
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..model.errors import Code, ReticleError
from ..model.support.printing import printable
from ..serve.logs import log_to_stderr
from . import options
from .remote import print_json

if TYPE_CHECKING:
    from ..browser.storage.seeding import Seed
    from ..dispatch import Dispatcher
    from ..engine.flows.suite import SuiteOptions, SuiteRun
    from ..workspace.formats.runs import FlowReport, Run

_COLOURS = {"pass": "green", "fail": "red", "unverifiable": "yellow"}


def _report_option(name: str, kind: str) -> Any:
    return typer.Option(name, metavar="FILE", dir_okay=False, help=f"Write {kind} report.")


def verify(
    url: Annotated[str, typer.Argument(metavar="URL", help="Where the app is. Its origin is allowed.")],
    cdp: options.Cdp = None,
    launch: options.Launch = False,
    headed: options.Headed = False,
    browser: options.Browser = None,
    allow_origins: options.AllowOrigins = None,
    project: options.Project = None,
    timeout: Annotated[
        int | None,
        typer.Option(min=1, max=86_400_000, metavar="MS", help="For each load, and each step that gives none."),
    ] = None,
    storage_state: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, metavar="FILE", help="Start signed in (Playwright's format)."),
    ] = None,
    select: Annotated[
        list[str] | None, typer.Option(metavar="LABEL", help="Only flows with this label. Repeatable.")
    ] = None,
    expect: Annotated[
        str | None, typer.Option(metavar="JSON", help="One predicate over the page load, instead of flows.")
    ] = None,
    confirm_dangerous: Annotated[
        bool, typer.Option("--confirm-dangerous", help="Let flows press controls named like delete or pay.")
    ] = False,
    faults: Annotated[
        bool,
        typer.Option("--faults", help="Also try each step's request under faults: a 500, offline, slow, out of order."),
    ] = False,
    start: Annotated[
        str | None,
        typer.Option(metavar="COMMAND", help="Start the app with this, unless URL answers, and end it after."),
    ] = None,
    parallel: Annotated[int | None, typer.Option(min=1, max=1000, metavar="N", help="Flows at once.")] = None,
    trace: options.Trace = None,
    as_json: options.AsJson = False,
    junit: Annotated[Path | None, _report_option("--junit", "a JUnit")] = None,
    html: Annotated[Path | None, _report_option("--html", "an HTML")] = None,
) -> None:
    """Replay the saved flows against URL. Exits 0 on a pass, 2 on wrong usage and 1 otherwise."""
    import asyncio

    import msgspec

    from ..dispatch import Dispatcher
    from ..engine.flows.suite import SuiteOptions
    from ..workspace.formats.runs import RunStatus
    from ..workspace.reports.text import text_report

    url = options.web_url(url, "URL").strip()
    if expect is not None and select:
        raise typer.BadParameter("--expect runs no flows, so there is nothing for --select to choose.")
    if expect is not None and faults:
        raise typer.BadParameter("--expect runs no steps, so there is nothing for --faults to try.")
    settings = options.settings_from(
        project=project,
        cdp=cdp,
        launch=launch,
        headed=headed,
        browser=browser,
        allow_origins=[url, *(allow_origins or ())],
        present=False,
        trace=trace,
    )
    settings = replace(
        settings, launch=not settings.cdp, adopt_tabs=False, max_contexts=parallel or settings.max_contexts
    )
    body = {
        "project": {"previewUrl": url},
        "profile": "dev",
        "trigger": {"kind": "cli"},
        "confirmDangerous": confirm_dangerous,
        "faults": faults,
    } | ({} if expect is None else {"flows": [_page_check(expect)]})
    log_to_stderr("warning")
    login = _seed(storage_state) if storage_state else None
    # As for Ctrl+C, so that a cancelled CI job leaves no browser or context behind.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    live, asked = sys.stderr.isatty(), SuiteOptions(labels=select, timeout_ms=timeout, picture_steps=bool(html))
    with nullcontext() if start is None else _running(start, url, settings.project, timeout):
        with _with_progress(asked) if live else nullcontext(asked) as suite_options:
            run, screenshots, warning = asyncio.run(_run(Dispatcher(settings), body, suite_options, login))
        if warning:
            print(printable(warning), file=sys.stderr)
        if as_json:
            print_json({"run": msgspec.to_builtins(run)})
        else:
            print(text_report(run, passes=not live))
        _write_reports(run, screenshots, junit, html)
    raise typer.Exit(0 if run.verdict.status is RunStatus.PASS else 1)


@contextmanager
def _running(command: str, url: str, root: Path, timeout_ms: int | None) -> Iterator[None]:
    from ..server_logs.starting import START_SECONDS, AppFailed, StartedApp

    if not command.strip():
        raise typer.BadParameter("it is empty.", param_hint="--start")
    try:
        with StartedApp(command, url, root, max(START_SECONDS, (timeout_ms or 0) / 1000)) as app:
            yield
            app.require_running()
    except AppFailed as failure:
        sys.exit(str(failure))


def _page_check(expect: str) -> dict[str, Any]:
    from ..workspace.formats.parsing import parse_flow

    try:
        flow = {"version": 3, "name": "expect", "steps": [], "success": json.loads(expect)}
        if parse_flow(flow).success is None:
            raise ValueError("it is null")
    except (ValueError, RecursionError) as error:
        raise typer.BadParameter(f"it is not a predicate in JSON: {error}.", param_hint="--expect") from None
    return flow


def _seed(file: Path) -> "Seed":
    from ..browser.storage.seeding import read_storage_state

    try:
        return read_storage_state(file)
    except ReticleError as error:
        raise typer.BadParameter(str(error), param_hint="--storage-state") from None


async def _run(
    dispatcher: "Dispatcher", body: dict[str, Any], asked: "SuiteOptions", login: "Seed | None"
) -> "SuiteRun":
    async with dispatcher:
        return await dispatcher.run_suite(body, asked, login)


@contextmanager
def _with_progress(asked: "SuiteOptions") -> "Iterator[SuiteOptions]":
    """The same options, with callbacks that draw a bar and print each flow as it ends."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TimeElapsedColumn
    from rich.text import Text

    from ..workspace.reports.text import flow_line

    columns = SpinnerColumn(), "Replaying", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task("flows", total=None)

        def ended(flow: "FlowReport") -> None:
            progress.console.print(Text(flow_line(flow), style=_COLOURS.get(flow.status, "dim")))
            progress.advance(task)

        yield replace(asked, on_start=lambda total: progress.update(task, total=total), on_flow=ended)


def _write_reports(run: "Run", screenshots: dict[str, bytes], junit: Path | None, html: Path | None) -> None:
    reports = {}
    if junit:
        from ..workspace.reports.junit import junit_report

        reports[junit] = junit_report(run)
    if html:
        from ..workspace.reports.html import html_report

        reports[html] = html_report(run, screenshots)
    for path, content in reports.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        except OSError as error:
            fault = f"{path} could not be written: {error.strerror}."
            raise ReticleError(Code.BAD_FILE, fault, "Choose another place for the report.") from None
