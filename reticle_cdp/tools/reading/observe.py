"""reticle_observe: what the journal holds."""

from collections import Counter
from dataclasses import dataclass
from typing import Annotated, Literal, TypeVar

from msgspec import Meta, field
from msgspec.structs import replace

from ...browser.network import bodies
from ...capture.errors import gist
from ...capture.journal import Journal
from ...capture.window import Window
from ...claims.requests import addresses, describe
from ...claims.values import show
from ...engine import sources
from ...engine.call import Call
from ...engine.proving import gathering
from ...engine.proving.proof import action_id
from ...engine.stack_lines import stacks_of
from ...model.errors import Code, ReticleError
from ...model.proof.events import Cursor, Level, Request
from ...model.proof.evidence import Channel, Coverage, Evidence
from ...model.proof.records import Record
from ...model.proof.verdicts import Contradiction
from ...model.support.hosts import path_of
from ...model.support.printing import clip
from ...model.wire import Milliseconds, Wire
from ...verdict.decide import decide
from ..operation import USUAL_LIMIT, Tool
from . import read_operation

R = TypeVar("R", bound=Record)
Limit = Annotated[int, Meta(ge=1)]
EventType = Literal["net", "console", "route", "signal", "stream", "animation", "download"]

BODY_CHARACTERS = 2000
_CHANNELS: dict[EventType, tuple[Channel, ...]] = {
    "net": (Channel.WRITES, Channel.READS, Channel.ASSETS),
    "console": (Channel.ERRORS, Channel.LOGS),
    "route": (Channel.ROUTES,),
    "signal": (Channel.SIGNALS,),
    "stream": (Channel.MESSAGES,),
    "animation": (Channel.ANIMATIONS,),
    "download": (Channel.DOWNLOADS,),
}


class Span(Wire, kw_only=True):
    since: Cursor | None = None
    until: Cursor | None = None
    action_id: str | None = None


class EventsArgs(Span):
    window_ms: Milliseconds = field(default=2000, name="window_ms")
    filters: list[EventType] | None = None
    max_events: Limit | None = field(default=None, name="max_events")


class NetworkArgs(Span):
    method: str | None = None
    url_contains: str | None = None
    status: int | None = None
    ok: bool | None = None
    limit: Limit | None = None
    assets: bool = False
    bodies: bool = False


class ConsoleArgs(Span):
    level: Level | None = None
    limit: Limit | None = None


class Buffer(Wire):
    held: int
    dropped: int
    note: str


class Event(Wire):
    seq: int
    type: EventType
    text: str


class Events(Wire):
    events: list[Event]
    summary: dict[str, int]
    contradictions: list[Contradiction] | None = None
    truncated: str | None = None
    buffer: Buffer | None = None


class NetworkCall(Wire):
    method: str
    url: str
    status: int | None
    content_type: str
    ms: int | None
    error: str | None = None
    redirects: list[int] | None = None
    request_body: str | None = None
    response_body: str | None = None
    source: str | None = None


class Network(Wire):
    calls: list[NetworkCall]
    total: int
    hint: dict[str, list[str]] | None = None
    truncated: str | None = None
    buffer: Buffer | None = None


class Line(Wire):
    level: Level
    text: str
    source: str | None = None
    stack: list[str] | None = None
    """An error's callers in the project, innermost first, if there are several."""


class Console(Wire):
    logs: list[Line]
    total: int
    truncated: str | None = None
    buffer: Buffer | None = None


@dataclass(frozen=True)
class Range:
    """The journal's records after the cursor `since`, up to and including `until`."""

    journal: Journal
    since: int
    until: int

    @classmethod
    def of(cls, journal: Journal, span: Span) -> "Range":
        since, until = span.since or 0, journal.cursor if span.until is None else span.until
        if span.action_id is None:
            return cls(journal, since, until)
        marks = list(journal.marks)
        index = next((n for n, mark in enumerate(marks) if mark.job and action_id(mark.job) == span.action_id), None)
        if index is None:
            raise ReticleError(
                Code.NOT_FOUND, f"This session has no recent action {span.action_id!r:.40}.", "Give `since` instead."
            )
        next_start = marks[index + 1].since if index + 1 < len(marks) else until
        return cls(journal, max(since, marks[index].since), min(until, next_start))

    def select(self, records: list[R] | tuple[R, ...]) -> list[R]:
        return [record for record in records if self.since < record.seq <= self.until]

    def buffer(self, channels: tuple[Channel, ...]) -> Buffer | None:
        coverages = {self.journal.coverage(channel, self.since) for channel in channels}
        rings = [ring for channel in channels for ring in self.journal.rings(channel)]
        held, dropped = sum(map(len, rings)), sum(ring.dropped for ring in rings)
        if Coverage.BUFFER_LOSS in coverages:
            return Buffer(held, dropped, "Older records of this window were dropped, so an absence proves nothing.")
        if Coverage.TRANSPORT_GAP in coverages:
            return Buffer(held, dropped, "A bug in reticle-cdp may have lost records of this window.")
        if Coverage.BLIND_SPOT in coverages:
            return Buffer(held, dropped, "Part of this window was not observed: we attached late, or the tab was away.")
        return None


def cut_note(shown: int, total: int, how: str) -> str | None:
    return f"The last {shown} of {total}. Narrow with since or {how}." if shown < total else None


@read_operation("observe", "events", default=True)
async def events(call: Call, args: EventsArgs) -> Events:
    """Recent events of every kind, in order."""
    tab, span = call.tab, Range.of(call.tab.journal, args)
    evidence = gathering.events_in(tab, Window.starting_at(tab.journal, span.since), None, call.workspace.config())
    earliest = tab.journal.clock() - args.window_ms / 1000 if args.since is None and args.action_id is None else 0
    # Every hover effect is an animation, so animations are listed only on request.
    kinds = args.filters or [kind for kind in _CHANNELS if kind != "animation"]
    found = [
        (r, kind, text)
        for r, kind, text in _listing(evidence)
        if kind in kinds and r.seq <= span.until and r.at >= earliest
    ]
    found.sort(key=lambda entry: entry[0].seq)
    shown = [Event(record.seq, kind, text) for record, kind, text in found[-(args.max_events or USUAL_LIMIT) :]]
    recent = replace(
        evidence,
        requests=tuple(r for r in span.select(evidence.requests) if r.at >= earliest),
        logs=tuple(log for log in span.select(evidence.logs) if log.at >= earliest),
    )
    await gathering.read_bodies(tab, None, recent)
    if earliest:
        span = Range(tab.journal, found[0][0].seq - 2 if found else span.until, span.until)
    return Events(
        shown,
        dict(Counter(kind for _, kind, _ in found)),
        list(decide(None, recent).contradictions) or None,
        cut_note(len(shown), len(found), "filters, or raise max_events"),
        span.buffer(tuple(channel for kind in kinds for channel in _CHANNELS[kind])),
    )


def _listing(evidence: Evidence) -> list[tuple[Record, EventType, str]]:
    return [
        *((r, "net", describe(r, evidence)) for r in evidence.requests if not (r.asset and (r.ok or r.open))),
        *((log, "console", f"{log.level}: {gist(log.text, 300)}") for log in evidence.logs),
        *((route, "route", clip(path_of(route.url))) for route in evidence.routes),
        *((signal, "signal", f"{signal.name} {show(signal.data)}") for signal in evidence.signals),
        *((message, "stream", f"{message.direction} {clip(message.text)}") for message in evidence.messages),
        *(
            (one, "animation", f"{one.name} {'completed' if one.completed else 'started'}")
            for one in evidence.animations
        ),
        *((download, "download", download.name) for download in evidence.downloads),
    ]


@read_operation("observe", "network", retired="network")
async def network(call: Call, args: NetworkArgs) -> Network:
    """Network calls, with their bodies on request."""
    tab, span = call.tab, Range.of(call.tab.journal, args)
    everything = [r for r in span.select(tab.journal.ledger.since(span.since)) if args.assets or not r.asset]
    found = [
        request
        for request in everything
        if addresses(request, args.method, args.url_contains)
        and args.status in (None, *request.hops, request.status)
        and (args.ok is None or (request.ok == args.ok and (request.ok or not request.open)))
    ]
    shown = found[-(args.limit or USUAL_LIMIT) :]
    if args.bodies:
        await bodies.close_unread(tab, [request for request in shown if request.open and request.status is not None])
        shown = [replace(request) for request in shown]
        await bodies.fill_requests(tab, shown)
        await bodies.fill_responses(tab, [request for request in shown if request.status is not None])
    seen = list(dict.fromkeys(f"{request.method} {clip(path_of(request.url), 80)}" for request in everything[::-1]))
    sent_by = await sources.of_records(call, shown)
    return Network(
        [_network_call(call, request, args.bodies, source) for request, source in zip(shown, sent_by, strict=True)],
        len(found),
        None if found else {"seen": seen[:10]},
        cut_note(len(shown), len(found), "urlContains, or raise limit"),
        span.buffer(_CHANNELS["net"]),
    )


def _network_call(call: Call, request: Request, with_bodies: bool, source: str | None) -> NetworkCall:
    def body(text: str | None) -> str | None:
        if not (with_bodies and text):
            return None
        # Mask before cutting, while a secret is still whole and beside its key.
        return clip(call.services.redactor.text(text[: 4 * BODY_CHARACTERS]), BODY_CHARACTERS)

    took = None if request.ended_at is None else round((request.ended_at - request.at) * 1000)
    unanswered = None if request.status is not None else str(request.ending or "still open")
    return NetworkCall(
        request.method, clip(request.url, 500), request.status, request.content_type, took, request.error or unanswered,
        list(request.hops) or None, body(request.request_body), body(request.body), source,
    )  # fmt: skip


@read_operation("observe", "console", retired="console")
async def console(call: Call, args: ConsoleArgs) -> Console:
    """Console lines and uncaught errors."""
    span = Range.of(call.tab.journal, args)
    found = [log for log in span.select(span.journal.console_since(span.since)) if args.level in (None, log.level)]
    shown = found[-(args.limit or USUAL_LIMIT) :]
    channels = (
        _CHANNELS["console"] if args.level is None else (Channel.ERRORS if args.level == "error" else Channel.LOGS,)
    )
    logged_by, stacks = await sources.of_records(call, shown), await stacks_of(call, shown)
    return Console(
        [
            Line(log.level, gist(log.text, 1500 if log.level in ("error", "warn") else 500), source, stack)
            for log, source, stack in zip(shown, logged_by, stacks, strict=True)
        ],
        len(found),
        cut_note(len(shown), len(found), "level, or raise limit"),
        span.buffer(channels),
    )


TOOLS = [
    Tool(
        "observe",
        "Read what happened: recent events, network calls (bodies:true adds bodies), console lines or "
        "the server's log. since and actionId come from an action's result.",
        among_ten=True,
    )
]
