"""Whether an action's work is finished: a pure reducer over the page's own count and the ledger.

The engine asks the page on the `terms` given here, and hands what it saw to `advance`, until the verdict is due.
"""

from dataclasses import dataclass
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ..claims.claim import signed_leaves
from ..claims.requests import awaited_reads, failed, in_window, own_writes
from ..model.proof.events import Request
from ..model.proof.evidence import Evidence
from ..model.proof.records import Attribution
from ..predicates import Predicate
from .reads import failed_reads
from .shape import reads_page
from .writes import fault_of

HORIZON = 1.0
"""The longest link in a chain of work that is waited for, in seconds."""
QUIET = 0.5
"""The quiet after a navigation or a lazy script. The page follows what those lead to, once it has begun."""
# How long a request may take to show after the step that sent it, and a handler to run after its image has come.
DELIVERY_LAG = 0.1
LONG_POLL = 2.0
SLICE = 0.1
# How long a navigation that the page asked for may take to start.
NAVIGATION_LAG = 0.3


class Terms(Struct, rename="camel"):
    """How a document is to wait for its part of the action. `settle.js` describes each field."""

    slice_ms: float
    cutoff_ms: float
    horizon_ms: float = HORIZON * 1000
    retry_ms: float = 0
    drain: bool = False
    frames: bool = False
    onlooker: bool = False
    cue: str | None = None


class PageReport(Struct, rename="camel", frozen=True):
    """What one document says that the action still has pending."""

    idle: bool
    timer: int = 0
    task: int = 0
    request: int = 0
    chunk: int = 0
    long_timers: tuple[float, ...] = ()
    since_escape_ms: float | None = None
    since_step_ms: float | None = None
    """Since work that holds the action last ran."""
    late: bool = False
    """The page loaded before we attached, so it may hold built-ins that we do not follow."""
    listening: bool = False
    """It has a socket or an event stream open."""
    storage: tuple[dict[str, Any], ...] = ()
    draws: tuple[str | int, ...] = ()


@dataclass(frozen=True)
class Loading:
    """The navigations and new tabs that the action has set off, and that have not ended."""

    asked_at: float | None = None
    """When a frame last asked for a navigation or posted a form that has not started yet, and may never."""
    document: bool = False
    """The top frame is still waiting for its new document."""
    resources: bool = False
    """A frame is loading what the page can do without: its images, say, or an inner frame."""
    popup_announced: bool = False
    popup: bool = False


@dataclass(frozen=True, kw_only=True)
class Look:
    """One round of asking the page and reading the journal."""

    asked_at: float
    now: float
    reports: tuple[PageReport, ...]
    evidence: Evidence
    claim_met: bool
    loading: Loading = Loading()
    foreign_frames: bool = False
    outrun: bool = False
    """A frame went away as it was asked, or a request, a new document or a person's input came as we were reading."""


@dataclass(frozen=True)
class Pace:
    settled: bool
    escaped: bool
    quiet_for: float
    wait: float
    """How long before it is worth asking again, if no event comes first."""


class Settling(Struct, frozen=True, kw_only=True):
    predicate: Predicate | None
    drain: bool = False
    frames: bool = False
    opened_at: float
    input_ended: float
    began: float
    extended_to: float = 0
    """How far the action's writes and loads have moved the cutoff."""
    busy_at: float = 0
    retrying: bool = False
    met_at: float | None = None
    quiet_until: float | None = None
    """Set once the action's work has gone where it cannot be followed."""
    stepped_at: float = 0
    syncing: bool = False
    """The page keeps sending writes by itself, and the next may carry something of the action's."""
    still_rounds: int = 0

    @property
    def cutoff(self) -> float:
        """After this, chains that renew themselves and work that was not traced no longer hold the action."""
        return max(self.input_ended + HORIZON, self.extended_to)

    @property
    def adopts_until(self) -> float:
        """A request that was not traced may be the action's if it began by now: a chain may run on past the cutoff."""
        return max(self.cutoff, self.stepped_at + DELIVERY_LAG)


def terms(state: Settling, now: float, deadline: float, cue: str | None) -> Terms:
    return Terms(
        slice_ms=max(0, min(SLICE, deadline - now)) * 1000,
        cutoff_ms=(state.cutoff - now) * 1000,
        retry_ms=(deadline - now) * 1000 if state.retrying else 0,
        drain=state.drain or state.syncing,
        frames=state.frames,
        cue=cue,
    )


def advance(told: Settling, look: Look) -> tuple[Settling, Pace]:
    """`told` is the state whose terms the page was given for this look."""
    now, evidence = look.now, look.evidence
    writes = own_writes(told.predicate, evidence) if evidence.acted else []
    state = replace(told, met_at=_met_at(told, look), stepped_at=_stepped_at(told, look))
    retrying = _may_be_retried(told.predicate, writes, evidence)
    state = replace(state, extended_to=_cutoff(state, look, writes), retrying=retrying)
    state = replace(state, quiet_until=_quiet_until(state, look))
    holding = _holding(state, look, writes)
    idle = all(report.idle for report in look.reports)
    busy = bool(holding) or (not idle and _page_is_busy(look, holding)) or _is_loading(state, look)
    busy = busy or _awaits_asset(state, look) or _awaits_echo(state, look, writes)
    state = replace(
        state,
        busy_at=now if busy else state.busy_at,
        still_rounds=0 if busy or look.outrun else 1 if _worked_while_asked(look) else state.still_rounds + 1,
    )
    # One frame's message to another is in neither's count, so several frames must be found still twice running.
    sure = state.still_rounds >= min(2, len(look.reports)) and not _terms_were_stale(told, state, now)
    heard = [request.ended_at or request.at for request in in_window(evidence) if not request.asset]
    quiet_for = 0 if look.outrun else now - max([state.input_ended, state.busy_at, *heard])
    quiet_left = 0.0 if state.quiet_until is None else state.quiet_until - now
    rest = min(SLICE, quiet_left) if quiet_left > 0 else SLICE / 2
    # A busy page has just spent a slice waiting, and an unsure round is to be confirmed at once.
    wait = rest if idle and (busy or sure) and not look.outrun else 0
    return state, Pace(not busy and sure and quiet_left <= 0, state.quiet_until is not None, quiet_for, wait)


def _worked_while_asked(look: Look) -> bool:
    """Then a document may have sent a message to one that had already answered."""
    length_ms = (look.now - look.asked_at) * 1000
    return any(report.since_step_ms is not None and report.since_step_ms < length_ms for report in look.reports)


def _met_at(state: Settling, look: Look) -> float | None:
    if not look.claim_met:
        return None
    # An assert has no earlier reading, so what it finds true at once counts as true since the window opened.
    looking_back = look.evidence.before is None and look.asked_at - state.began < SLICE / 2
    return state.met_at or (state.opened_at if looking_back else look.now)


def _may_be_retried(predicate: Predicate | None, writes: list[Request], evidence: Evidence) -> bool:
    unmended = (fault_of(write, writes, predicate, evidence) for write in writes if failed(write))
    return any(unmended) or bool(failed_reads(predicate, evidence))


def _terms_were_stale(told: Settling, state: Settling, now: float) -> bool:
    """The terms matter only after a failed request, or once the action has outlived the cutoff that they gave."""
    return told.retrying != state.retrying or told.cutoff < min(state.cutoff, now)


def _cutoff(state: Settling, look: Look, writes: list[Request]) -> float:
    def is_heartbeat(write: Request) -> bool:
        successes = sum(other.ok and other.url == write.url and other.seq < write.seq for other in writes)
        return write.attribution is Attribution.RENEWING and successes >= 3

    recent = [request for request in in_window(look.evidence) if request.at < state.adopts_until]
    loads = [request for request in recent if request.resource_type in ("Script", "Document")]
    # Each write extends the wait. Skip repeating ones, or a heartbeat would keep the action open for ever.
    extending = [*(write for write in writes if not is_heartbeat(write)), *loads]
    return max([state.cutoff, *((request.ended_at or look.now) + HORIZON for request in extending)])


def _stepped_at(state: Settling, look: Look) -> float:
    """The page has a limit on the steps that it reports, so that nothing endless can keep moving this."""
    if not look.evidence.acted:
        return 0
    ages = [report.since_step_ms for report in look.reports if report.since_step_ms is not None]
    # A handler in the markup runs unseen when its image has come.
    arrivals = [r.ended_at for r in in_window(look.evidence) if r.asset and r.ended_at and r.at < state.cutoff]
    return max([state.stepped_at, *arrivals, *(look.now - age / 1000 for age in ages)])


def _quiet_until(state: Settling, look: Look) -> float | None:
    """Once work has gone where we cannot follow it, wait for quiet after the last activity that may be its."""
    evidence = look.evidence
    if not evidence.acted:
        return None
    ages = [report.since_escape_ms for report in look.reports if report.since_escape_ms is not None]
    moments = [look.now - age / 1000 for age in ages]
    # A message to another site's frame, such as a payment form's, cannot be seen to leave.
    if (state.drain and look.foreign_frames) or any(report.late for report in look.reports):
        moments.append(state.input_ended)
    quiet = HORIZON if moments else QUIET
    signs = [r for r in in_window(evidence) if not r.asset or r.resource_type == "Script"]
    if moments or any(
        r.resource_type in ("Script", "Document") or r.attribution is Attribution.UNLABELLED for r in signs
    ):
        moments += [request.ended_at or request.at for request in signs if request.at < state.cutoff]
    if evidence.document_began > evidence.since and evidence.routes:
        moments.append(evidence.routes[-1].at if evidence.routes[-1].at < state.cutoff else state.input_ended)
    return max(state.quiet_until or 0, max(moments) + quiet) if moments else state.quiet_until


def _awaits_asset(state: Settling, look: Look) -> bool:
    """An image, a font or a clip is a link like any other: whatever asked for it may go on when it has come."""
    return look.evidence.acted and any(
        look.now < min(request.at + HORIZON, request.ended_at or look.now) + DELIVERY_LAG
        for request in in_window(look.evidence)
        if request.asset and request.at < state.adopts_until
    )


def _awaits_echo(state: Settling, look: Look, writes: list[Request]) -> bool:
    """A server may push a write back just after its reply. That can break only a claim that more would make false."""
    return (
        any(report.listening for report in look.reports)
        and any(w.ok and w.at < state.cutoff and look.now < (w.ended_at or 0) + QUIET for w in writes)
        and any(reads_page(leaf) and leaf.is_closed() == positive for leaf, positive in signed_leaves(state.predicate))
    )


def _holding(state: Settling, look: Look, writes: list[Request]) -> list[Request]:
    """The open requests that keep the action from being settled."""
    own = {write.seq for write in writes}

    def holds(request: Request) -> bool:
        renewing = request.attribution is Attribution.RENEWING
        late = request.at > (state.cutoff if renewing else state.adopts_until)
        if request.seq in own and not request.streaming:
            return not (late and renewing)
        may_be_ours = request.seq in own or request.attribution is Attribution.ACTION
        if not may_be_ours and (late or request.attribution is Attribution.UNTRACED):
            return False
        # A long poll or a stream may never end, so it gets a little while after the claim is met.
        return state.met_at is None or look.now < max(state.met_at, request.at) + LONG_POLL

    doubtful = own_writes(state.predicate, look.evidence, Attribution.DOUBTFUL) if look.evidence.acted else []
    return [r for r in (*awaited_reads(look.evidence), *writes, *doubtful) if r.open and holds(r)]


def _page_is_busy(look: Look, holding: list[Request]) -> bool:
    requests, reports = in_window(look.evidence), look.reports
    if any(not request.asset and (request.ended_at or 0) > look.asked_at for request in requests):
        return True
    # The page cannot tell a stream or a long poll from a slow reply; the ledger can.
    endless = sum(r.ending is None and r.resource_type in ("Fetch", "XHR") and r not in holding for r in requests)
    return (
        any(report.timer or report.task for report in reports)
        or sum(report.request for report in reports) > endless
        or (not endless and any(report.chunk for report in reports))
    )


def _is_loading(state: Settling, look: Look) -> bool:
    loading, now = look.loading, look.now
    lapsed = state.met_at is not None and now > state.met_at + LONG_POLL
    return (
        loading.document
        or (loading.resources and not lapsed)
        or (loading.asked_at is not None and now < loading.asked_at + NAVIGATION_LAG)
        # A popup becomes a session only once its URL is known, and the result is to name it.
        or (loading.popup_announced and now < state.input_ended + NAVIGATION_LAG)
        or (loading.popup and now < state.input_ended + LONG_POLL)
    )
