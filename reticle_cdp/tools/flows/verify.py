"""reticle_verify: suites of saved flows, and healing or mutating one of them."""

import asyncio
from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import asdict

from ...engine.arguments import Names, VerifyBody
from ...engine.call import Call
from ...engine.flows.healing import Healed, heal
from ...engine.flows.isolating import Replayer
from ...engine.flows.mutating import Mutated, mutate
from ...engine.flows.replaying import ReplayOptions
from ...engine.flows.suite import SuiteOptions, run_suite, with_labels
from ...model.proof.verdicts import Verified
from ...model.wire import Wire
from ...workspace.changes import Selection, changed_files, in_words, select
from ...workspace.flows import Entry, entries
from ...workspace.formats.flow import Flow
from ...workspace.formats.runs import FlowReport, FlowStatus, Profile, ReplayStatus, Run, Trigger
from ..operation import Needs, Operation, Tool
from .saved import ReplayArgs, saved_flow

MOST_FAILURES = 20
Parallel = Annotated[int, Meta(ge=1, le=1000)] | None


class FlowsArgs(Wire):
    names: Names | None = None
    labels: Names | None = None
    parallel: Parallel = None
    confirm_dangerous: bool = False


class AffectedArgs(Wire):
    files: Annotated[list[Annotated[str, Meta(max_length=4096)]], Meta(max_length=10_000)] | None = None
    since: Annotated[str, Meta(max_length=500)] | None = None


class ChangeArgs(AffectedArgs):
    parallel: Parallel = None
    confirm_dangerous: bool = False


class HealArgs(ReplayArgs):
    apply: bool = False


class Affected(Wire):
    flows: list[str]
    uncovered: list[str] | None = None
    """Changed files that no flow is known to run, for which every flow is chosen."""


class Failure(Wire, kw_only=True):
    flow: str
    verdict: ReplayStatus
    what_changed: str
    where_in_source: str | None = None
    next_action: str


class Suite(Wire, kw_only=True):
    verified: Verified
    status: Literal["pass", "fail", "unverifiable"]
    total: int
    passed: int
    failed: int
    summary: str
    failures: list[Failure]
    run_id: str | None = None
    warning: str | None = None


class Change(Suite, kw_only=True):
    flows: list[str]
    uncovered: list[str] | None = None


async def _prepared(call: Call, args: ReplayArgs) -> tuple[Replayer, Flow]:
    flow = await saved_flow(call, args)
    return await Replayer.of_flow(call, flow, ReplayOptions(call.app_url(), args.confirm_dangerous)), flow


@Operation("verify", "heal", retired="flow_heal", drives=True, needs=Needs.MAYBE_TAB)
async def heal_flow(call: Call, args: HealArgs) -> Healed:
    """Propose a new anchor for a renamed control. With apply, write it if the flow's claims then hold."""
    healed = await heal(*await _prepared(call, args), apply=args.apply)
    call.flow_status = healed.status
    return healed


@Operation("verify", "mutate", retired="flow_mutate", drives=True, needs=Needs.MAYBE_TAB)
async def mutate_flow(call: Call, args: ReplayArgs) -> Mutated:
    """Fail the flow's own writes in the browser, and say whether its claims noticed."""
    return await mutate(*await _prepared(call, args))


def _selection(call: Call, args: AffectedArgs) -> Selection:
    return select(call.workspace, entries(call.workspace), changed_files(call.workspace, args.files, args.since))


@Operation("verify", "affected", retired="affected", drives=False)
async def affected(call: Call, args: AffectedArgs) -> Affected:
    """Name the flows that cover the files, or the changes since a git ref."""
    selection = await asyncio.to_thread(_selection, call, args)
    return Affected([entry.name for entry in selection.entries], selection.uncovered or None)


@Operation("verify", "change", retired="verify_change", drives=True, needs=Needs.MAYBE_TAB)
async def change(call: Call, args: ChangeArgs) -> Change:
    """Replay the affected flows. A changed file that no flow covers is never a yes."""
    selection = await asyncio.to_thread(_selection, call, args)
    suite = await _suite(call, selection.entries, args, Trigger("edit", args.since))
    # The run has just renewed what its flows cover, and a new file may be among it.
    renewed = await asyncio.to_thread(entries, call.workspace)
    uncovered = (await asyncio.to_thread(select, call.workspace, renewed, selection.files)).uncovered
    result = Change(**asdict(suite), flows=[entry.name for entry in selection.entries], uncovered=uncovered or None)
    if not selection.entries and not selection.files:
        result.summary = "No file has changed, so nothing was replayed or proved."
    if uncovered and result.verified is not Verified.NO:
        result.verified, result.status = Verified.UNKNOWN, "unverifiable"
        result.summary += f" No flow covers {in_words(uncovered)}."
    call.flow_status = result.status
    return result


@Operation("verify", "flows", default=True, retired="flow_verify", drives=True, needs=Needs.MAYBE_TAB)
async def run_flows(call: Call, args: FlowsArgs) -> Suite:
    """Replay saved flows in fresh contexts. Passes are only counted."""
    chosen = with_labels(await asyncio.to_thread(entries, call.workspace, args.names), args.labels)
    suite = await _suite(call, chosen, args, Trigger("manual"), args.names)
    call.flow_status = suite.status
    return suite


async def _suite(
    call: Call, chosen: list[Entry], args: FlowsArgs | ChangeArgs, trigger: Trigger, names: list[str] | None = None
) -> Suite:
    if not chosen:
        summary = (
            "There are no flows to run, so nothing was proved. Make one with reticle_record and reticle_flow_save."
        )
        return Suite(
            verified=Verified.UNKNOWN, status="unverifiable", total=0, passed=0, failed=0, summary=summary, failures=[]
        )
    request = VerifyBody(names, trigger=trigger, profile=Profile.DEV, confirm_dangerous=args.confirm_dangerous)
    run, _, warning = await run_suite(call, chosen, call.app_url(), request, SuiteOptions(parallel=args.parallel))
    verified = run.verdict.status.verified
    failures = _failures(run)
    more = f" The first {MOST_FAILURES} are listed; reticle_run_export has all." if failures[MOST_FAILURES:] else ""
    return Suite(
        verified=verified,
        status="pass" if verified is Verified.YES else "fail" if verified is Verified.NO else "unverifiable",
        total=len(run.flows) - run.count(FlowStatus.SKIPPED),
        passed=run.count(FlowStatus.PASS),
        failed=run.count(FlowStatus.FAIL),
        summary=f"{run.summary}.{more}",
        failures=failures[:MOST_FAILURES],
        run_id=run.run_id,
        warning=warning,
    )


def _failures(run: Run) -> list[Failure]:
    def failure(flow: FlowReport, verdict: ReplayStatus) -> Failure:
        packet = run.packet_of(flow)
        return Failure(
            flow=flow.name,
            verdict=ReplayStatus.DRIFT if flow.drift else verdict,
            what_changed=flow.failure_reason or "",
            where_in_source=str(packet.source_location) if packet and packet.source_location else None,
            next_action=flow.next_action or "",
        )

    verdicts = {FlowStatus.FAIL: ReplayStatus.ERROR, FlowStatus.UNVERIFIABLE: ReplayStatus.UNVERIFIABLE}
    return [failure(flow, verdicts[status]) for status in verdicts for flow in run.flows if flow.status is status]


TOOLS = [
    Tool(
        "verify",
        "Check saved flows with no model. flows {names,labels}: replay them in fresh contexts. affected, change "
        "{files|since}: list, or replay, those that cover the edits. heal {flowName,apply}: rebind a renamed control. "
        "mutate {flowName}: would it notice its write failing? faults {names}: fail the requests of those flows, or "
        "of this page's load, and judge what shows. audit {scope,widths,wcag}: what looks broken on this page, with "
        "no claim. crawl: press each safe control and report faults. coverage: controls not yet used.",
        among_ten=True,
        among_thirty=True,
    )
]
