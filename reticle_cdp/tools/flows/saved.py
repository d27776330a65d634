"""reticle_record, reticle_flow_save, reticle_flow and reticle_flow_replay."""

import asyncio
from contextlib import suppress
from typing import Any

import msgspec

from ...engine.arguments import FlowArgs, Name
from ...engine.call import Call
from ...engine.flows import recording as recordings
from ...engine.flows.isolating import Replayer
from ...engine.flows.replaying import ReplayOptions, replay
from ...engine.flows.reporting import step_reports
from ...engine.flows.resolving import RESTATE, ResolvedFlow
from ...model.errors import Code, ReticleError, bad_arguments
from ...model.proof.verdicts import Verified
from ...model.wire import Json, Wire
from ...predicates import Predicate
from ...verdict.shape import cannot_fail, declares_nothing
from ...workspace import flows as files
from ...workspace.formats.flow import Actor, Flow
from ...workspace.formats.parsing import parse_flow
from ...workspace.formats.runs import FlowStatus, ReplayStatus, StepReport
from ...workspace.needs import digest_with_needs, fault_in_needs, saved_flows
from ...workspace.project import Workspace
from ...workspace.runs import latest_results
from ..operation import Needs, NoArguments, Operation, Tool

UNNAMED = "default"
_VERIFIED = {ReplayStatus.OK: Verified.YES, ReplayStatus.UNVERIFIABLE: Verified.UNKNOWN}


class RecordArgs(Wire):
    recording_name: Name | None = None


class Recorded(Wire):
    recording_name: str
    recording: bool
    step_count: int
    warning: str | None = None


class SaveArgs(FlowArgs):
    success: Predicate | None = None
    needs: Name | None = None
    recording_name: Name | None = None


class Saved(Wire):
    path: str
    step_count: int
    warning: str | None = None


class Listed(Wire):
    name: str
    step_count: int | None = None
    intent: str | None = None
    labels: list[str] | None = None
    status: str = "active"
    last_run: FlowStatus | None = None
    error: str | None = None


class Flows(Wire):
    flows: list[Listed]


class Loaded(Wire):
    flow: dict[str, Any]


class Deleted(Wire):
    flow_name: str
    deleted: bool


class ReplayArgs(FlowArgs):
    confirm_dangerous: bool = False


class Decision(Wire, kw_only=True):
    what_changed: str
    where_in_source: str | None = None
    next_action: str


class Replayed(Wire):
    status: ReplayStatus
    verified: Verified
    steps: list[StepReport]
    decision: Decision | None = None
    mocked: bool = False
    """A reply came from one of the session's mocks."""


@Operation("record", "start", retired="record_start", drives=False, needs=Needs.MAYBE_TAB)
async def start(call: Call, args: RecordArgs) -> Recorded:
    """Begin recording; each `until` becomes its step's claim."""
    return Recorded(recordings.start(call, args.recording_name or UNNAMED).name, True, 0)


@Operation("record", "stop", retired="record_stop", drives=False, needs=Needs.MAYBE_TAB)
async def stop(call: Call, args: RecordArgs) -> Recorded:
    """End the recording, for reticle_flow_save."""
    recording = recordings.find(call, args.recording_name)
    recording.stop()
    return Recorded(recording.name, False, len(recording.steps), " ".join(recording.warnings) or None)


@Operation("flow", "list", default=True, retired="flow_list", drives=False)
async def list_flows(call: Call, args: NoArguments) -> Flows:
    """List the saved flows."""
    entries = await asyncio.to_thread(files.entries, call.workspace)
    latest = await asyncio.to_thread(latest_results, call.workspace, {entry.name for entry in entries})
    flows = {entry.name: entry.flow for entry in entries}

    def listed(entry: files.Entry) -> Listed:
        if (flow := entry.flow) is None:
            return Listed(entry.name, error=entry.fault.error if entry.fault else None)
        last = latest.get(entry.name)
        status = last.status if last and last.digest == digest_with_needs(flow, flows.get) else None
        return Listed(entry.name, len(flow.steps), flow.intent, flow.labels or None, flow.status, status)

    return Flows(list(map(listed, entries)))


@Operation("flow", "load", retired="flow_load", drives=False)
async def load(call: Call, args: FlowArgs) -> Loaded:
    """Give a flow as its file has it."""
    return Loaded((await asyncio.to_thread(files.read_flow, call.workspace, args.flow_name))[1])


@Operation("flow", "delete", retired="flow_delete", drives=False)
async def delete(call: Call, args: FlowArgs) -> Deleted:
    """Delete a flow's file."""
    await asyncio.to_thread(files.delete_flow, call.workspace, args.flow_name)
    return Deleted(args.flow_name, True)


@Operation("flow_save", drives=False, among_thirty=True)
async def save(call: Call, args: SaveArgs) -> Saved:
    """Save the recording of that name as a flow. `success` is a predicate that must hold at its end.

    `needs` names a flow, such as a sign-in, from whose cookies and storage it is to start.
    """
    for name in (args.flow_name, *([] if args.needs is None else [args.needs])):
        files.flow_path(call.workspace, name)
    await asyncio.to_thread(files.require_portable_name, call.workspace, args.flow_name)
    recording = _recording_for(call, args)
    success = None
    if args.success:
        if recording.tab and not recording.tab.loss:
            await recordings.learn_selectors(recording, recording.tab, msgspec.to_builtins(args.success))
        try:
            success = recordings.lasting_claim(recording, args.success, call.services)
        except recordings.StaleRef:
            raise bad_arguments("`success` names a stale ref.", "Give CSS as its scope.") from None
    if not (recording.steps or success):
        raise bad_arguments(
            "The recording has no steps.", "Act between reticle_record's start and stop, or give `success`."
        )
    recording.stop()
    recorded = recordings.as_file(recording, args.flow_name, success, call.services)
    recorded |= {"needs": args.needs} if args.needs else {}
    flow, path = await asyncio.to_thread(_write, call.workspace, args.flow_name, recorded)
    warnings, resolved = list(recording.warnings), ResolvedFlow(flow, call.services.redactor)
    if resolved.unchecked:
        warnings.insert(0, f"This flow can never pass. {resolved.unchecked} {RESTATE}")
    elif all(declares_nothing(claim) or cannot_fail(claim) for claim in resolved.flow.claims):
        warnings.insert(0, "This flow proves nothing, so it can never pass: give an action an `until`, or `success`.")
    for name in flow.needed:
        if fault := (await asyncio.to_thread(files.entry_for, call.workspace, name)).fault:
            warnings.append(f"It needs a flow that cannot run yet. {fault.error}")
    if unsigned := ", ".join(name for name, actor in flow.cast.items() if name and not actor.needs):
        warnings.append(f"These actors start signed out, unless you give each a `needs` in the file: {unsigned}.")
    if missing := ", ".join(resolved.missing):
        warnings.append(f"Secrets are not saved: to replay it, start reticle-cdp with {missing} set.")
    return Saved(path, len(flow.steps), " ".join(warnings) or None)


def _recording_for(call: Call, args: SaveArgs) -> recordings.Recording:
    try:
        return recordings.find(call, args.recording_name or args.flow_name)
    except ReticleError:
        if args.recording_name is None:
            with suppress(ReticleError):
                if (latest := recordings.find(call, None)).name == UNNAMED:
                    return latest
        raise


def _write(workspace: Workspace, name: str, recorded: Json) -> tuple[Flow, str]:
    """Keeps the fields that a person added to an earlier file of that name, but drops its list of covered files."""
    kept: Json = {}
    try:
        old, raw = files.read_flow(workspace, name)
    except ReticleError as error:
        if error.code is not Code.NOT_FOUND:
            raise ReticleError(error.code, error.error, f"{error.recovery} Then save the recording again.") from None
    else:
        kept = {key: value for key, value in raw.items() if key not in ("files", "mayRun", "success", "actors")}
        kept |= {"success": msgspec.to_builtins(old.success)} if old.success else {}
        for actor, fields in recorded.get("actors", {}).items():
            fields |= {"needs": needs} if (needs := old.actors.get(actor, Actor()).needs) else {}
    raw = recorded | kept | recorded
    try:
        flow = parse_flow(raw, name, workspace.check_step)
    except ValueError as error:
        raise bad_arguments(f"The flow could not be read back: {error}.", "Record it with a simpler claim.") from None
    if fault := fault_in_needs(flow, saved_flows(workspace)):
        raise bad_arguments(fault, "Name another flow in `needs`.")
    return flow, workspace.shown(files.write_flow(workspace, name, raw | {"version": flow.version_needed}))


async def saved_flow(call: Call, args: FlowArgs) -> Flow:
    return (await asyncio.to_thread(files.read_flow, call.workspace, args.flow_name))[0]


@Operation("flow_replay", drives=True, needs=Needs.MAYBE_TAB, among_thirty=True)
async def replay_flow(call: Call, args: ReplayArgs) -> Replayed:
    """Replay a saved flow in the session's tab. Its status is ok, drift, error or unverifiable."""
    flow = await saved_flow(call, args)
    if flow.needs or flow.actors:  # Their logins must not replace the person's own.
        replayer = await Replayer.of_flow(call, flow, ReplayOptions(call.app_url(), args.confirm_dangerous))
        result = await replayer.replay(flow)
    else:
        tab = call.implied_tab()
        result = await replay(call, {None: tab}, flow, ReplayOptions(tab.url, args.confirm_dangerous))
    call.flow_status = result.status
    replayed = Replayed(result.status, _VERIFIED.get(result.status, Verified.NO), step_reports(result))
    replayed.mocked = any(request.mocked for request in result.requests)
    if result.status is not ReplayStatus.OK:
        source = result.deciding.source if result.deciding else None
        replayed.decision = Decision(
            what_changed=result.what_changed, where_in_source=source, next_action=result.next_action
        )
    return replayed


OBSERVERS = [recordings.Recorder]
TOOLS = [
    Tool("record", "Record the actions between start and stop, for reticle_flow_save.", among_thirty=True),
    Tool("flow", "List, load or delete the saved flows."),
]
