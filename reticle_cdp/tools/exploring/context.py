"""reticle_intent and reticle_context."""

import asyncio
from contextlib import suppress
from typing import Annotated

import msgspec
from msgspec import Meta

from ...engine.call import Call
from ...model.errors import Code, ReticleError, bad_arguments
from ...model.proof.verdicts import Verified
from ...model.wire import Wire
from ...workspace.flows import entry_for, flow_path
from ...workspace.formats.runs import FlowStatus
from ...workspace.project import Workspace
from ...workspace.runs import latest_results
from ..operation import NoArguments, Operation, Tool
from .history import MOST_INTENTS, Dated, Finding, Intent, VerdictHistory, findings_of, intents_of

MOST_LISTED = 20
Id = Annotated[str, Meta(min_length=1, max_length=100)]
_RUN = {FlowStatus.PASS: Verified.YES, FlowStatus.FAIL: Verified.NO}


class Statement(Wire):
    id: Id
    statement: Annotated[str, Meta(min_length=1, max_length=1000)]


class DeclareArgs(Wire):
    intents: Annotated[list[Statement], Meta(min_length=1, max_length=MOST_INTENTS)]

    def __post_init__(self) -> None:
        if len({one.id for one in self.intents}) < len(self.intents):
            raise ValueError("two intents have the same `id`")


class BindArgs(Wire):
    id: Id
    binding: str


class Standing(Wire, kw_only=True):
    id: str
    statement: str
    proved: bool
    """Its latest verdict is `yes`."""
    binding: str | None = None
    verified: Verified | None = None
    because: str | None = None
    mocked: bool = False


class Intents(Wire):
    intents: list[Standing]


class Context(Wire, kw_only=True):
    proved: list[Finding]
    failed: list[Finding]
    unproved: list[Finding]
    """Unknown, or done with nothing declared."""
    intents: list[Standing] | None = None
    note: str | None = None


@Operation("intent", "declare", drives=False)
async def declare(call: Call, args: DeclareArgs) -> Intents:
    """State what the work is meant to achieve.

    A reticle_act_and_wait whose `intent` is the id or the statement proves it.
    """
    intents = intents_of(call).intents
    if len(intents.keys() | {one.id for one in args.intents}) > MOST_INTENTS:
        raise bad_arguments(f"A project holds at most {MOST_INTENTS} intents.", "Declare a new one under an old id.")
    for one in args.intents:
        # An intent whose statement changes loses its verdict.
        if one.id not in intents or intents[one.id].statement != one.statement:
            intents[one.id] = Intent(one.statement)
    return await list_intents(call, NoArguments())


@Operation("intent", "bind", drives=False)
async def bind(call: Call, args: BindArgs) -> Intents:
    """Let the flow named by `binding` prove the intent `id`."""
    intents = intents_of(call).intents
    if args.id not in intents:
        declared = ", ".join(list(intents)[:MOST_LISTED]) or "none"
        raise ReticleError(
            Code.NOT_FOUND, f"There is no intent {args.id!r}. Declared: {declared}.", "Declare it first."
        )
    flow_path(call.workspace, args.binding)
    intents[args.id].binding = args.binding
    return await list_intents(call, NoArguments())


@Operation("intent", "list", default=True, drives=False)
async def list_intents(call: Call, args: NoArguments) -> Intents:
    """Each intent, and whether its latest verdict proved it."""
    project = intents_of(call)
    intents = dict(project.intents)
    replays = {one.binding: project.replays.get(one.binding) for one in intents.values() if one.binding}
    by_flow = await asyncio.to_thread(_flow_verdicts, call.workspace, replays) if replays else {}

    def standing(name: str, intent: Intent) -> Standing:
        told = Standing(id=name, statement=intent.statement, proved=False, binding=intent.binding)
        if verdicts := [one for one in (intent.latest, by_flow.get(intent.binding or "")) if one]:
            finding = max(verdicts, key=lambda one: one.ms).finding
            told.proved, told.verified = finding.verified is Verified.YES, finding.verified
            told.because, told.mocked = finding.because, finding.mocked
        return told

    return Intents([standing(name, intent) for name, intent in intents.items()])


def _flow_verdicts(workspace: Workspace, replays: dict[str, Dated | None]) -> dict[str, Dated]:
    """The latest replay or run of each flow, if the flow has not been edited since."""
    found, runs = {}, latest_results(workspace, replays.keys())
    for name, replay in replays.items():
        entry, run = entry_for(workspace, name), runs.get(name)
        verdicts = []
        if entry.fault:
            verdicts.append(Dated(Finding(verified=Verified.UNKNOWN, because=entry.fault.error), 0))
        if entry.flow and run and run.digest == entry.flow.digest:
            verified = _RUN.get(run.status, Verified.UNKNOWN)
            because = None if verified is Verified.YES else f"Its flow's latest run gave {run.status}."
            verdicts.append(Dated(Finding(verified=verified, because=because), run.began_ms))
        with suppress(OSError):
            if entry.flow and replay and flow_path(workspace, name).stat().st_mtime * 1000 <= replay.ms:
                verdicts.append(replay)
        if verdicts:
            found[name] = max(verdicts, key=lambda one: one.ms)
    return found


@Operation("context", drives=False, among_thirty=True, costed=True)
async def context(call: Call, args: NoArguments) -> Context:
    """What you have proved, failed and left without a verdict in this run, newest first.

    Call it when you have lost track, rather than proving things again.
    """
    findings = findings_of(call)
    groups: dict[Verified, list[Finding]] = {Verified.YES: [], Verified.NO: [], Verified.UNKNOWN: []}
    # Newest first, but actions with no claim go last, so that they are the ones cut from a long list.
    for finding in sorted(findings.values(), key=lambda one: bool(one.claim or one.intent))[::-1]:
        plain = finding.verified is Verified.NO_FAULT and not finding.claim
        shown = msgspec.structs.replace(finding, because=None) if plain else finding
        groups.get(finding.verified, groups[Verified.UNKNOWN]).append(shown)
    left_out = findings.forgotten + sum(len(group[MOST_LISTED:]) for group in groups.values())
    proved, failed, unproved = (group[:MOST_LISTED] for group in groups.values())
    return Context(
        proved=proved,
        failed=failed,
        unproved=unproved,
        intents=(await list_intents(call, args)).intents or None,
        note=f"The newest of each kind are listed; {left_out} older ones are left out." if left_out else None,
    )


_INTENT = (
    "Keep what the work is meant to achieve, and see which of it is proved. declare {intents}; list; "
    "bind {id, binding: a flow's name}. An intent takes the latest verdict of its flow, "
    "or of a reticle_act_and_wait whose `intent` is its id or statement."
)
OBSERVERS = [VerdictHistory]
TOOLS = [Tool("intent", _INTENT, among_thirty=True)]
