"""The first run, which finds the requests to try. It holds a write open, and so is also the `slow` trial."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from ... import protocols
from ...browser.dom.screens import route_of
from ...browser.network.bodies import fill_responses
from ...browser.sealing.intercepting import Intercepted
from ...browser.sealing.replies import shape_of
from ...claims.claim import Address
from ...claims.requests import addresses, is_ignored, is_own
from ...model.proof.events import Request
from ...model.proof.evidence import Evidence
from ...model.screens import Take
from ...verdict.trials.likeness import share_shown
from ..returning.copies import LEAST_SHARE
from .running import HORIZON_SECONDS, Run, Subject, Untried, new_run

OWN_SECONDS = 2.0
"""A request that the claim does not name is the action's only if it comes this soon."""
# No two runs read the same time off the clock.
_MOMENT = re.compile(r"(?<!\d)1\d{9}(?:\d{3})?(?!\d)|T\d\d(?:(?::|%3A)\d\d){2}(?:\.\d+)?")
_IDEMPOTENCY = re.compile(r"idempoten", re.IGNORECASE)


@dataclass
class Scouted:
    take: Take
    """With a write, the screens while it is open. Otherwise those of success."""
    write: Request | None = None
    sent_twice: bool = False
    reads: list[Request] = field(default_factory=list)
    errors: int = 0
    picture: bytes | None = None


def is_named(request: Request, named: Sequence[Address]) -> bool:
    return any(addresses(request, method, url_contains) for method, url_contains in named)


def key_of(subject: Subject, request: Request) -> Hashable:
    """Equal for the runs' copies of one request. Reads differ by their query, unless that is what is being typed."""
    is_typing = subject.gesture is not None and subject.gesture.kind.types_value
    if is_typing or protocols.writes(request):
        return shape_of(request)
    return protocols.operation_of(replace(request, url=_MOMENT.sub("0", request.url)))


def is_triable(subject: Subject, request: Request, named: Sequence[Address] = ()) -> bool:
    if request.resource_type not in ("Fetch", "XHR") or request.via_service_worker:
        return False
    page = Evidence(app_url=subject.standing.url, config=subject.call.workspace.config())
    if any(url_contains and addresses(request, method, url_contains) for method, url_contains in named):
        return True
    return is_own(request, None, page) and not is_ignored(request, page)


async def scout(subject: Subject, named: Sequence[Address]) -> Scouted:
    """`named` are the requests that the claim names."""
    passed_over: list[Request] = []
    async with new_run(subject) as run:

        def picks(one: Intercepted) -> bool:
            request = one.record or one.request
            if run.taken or not (subject.gesture and one.writes and is_triable(subject, request, named)):
                return bool(run.taken) and one.writes and shape_of(request) == shape_of(run.taken[0].request)
            is_own_work = run.at <= OWN_SECONDS and run.window.attribute(request).counts
            passed_over.extend([request] * is_own_work)
            return is_named(request, named) if named else is_own_work

        await run.intercept(picks, run.held.append)
        await run.begin()
        await run.pass_time(OWN_SECONDS)
        reads = _reads(subject, run, named)
        if named and not (run.taken or any(is_named(read, named) for read in reads)):
            await run.pass_time(HORIZON_SECONDS / 3, stop=lambda: bool(run.taken))
            reads += [read for read in _reads(subject, run, named) if is_named(read, named)]
        if run.taken:
            return await _wait_on_write(subject, run)
        named_reads = [read for read in reads if is_named(read, named)]
        if named_reads or not passed_over:
            return await _read_on(subject, run, named_reads or reads)
    # What the claim names did not come, perhaps because it follows a write that had to be held.
    return await scout(subject, ())


def _reads(subject: Subject, run: Run, named: Sequence[Address]) -> list[Request]:
    return [
        request
        for request in run.tab.journal.ledger.since(run.window.since)
        if is_triable(subject, request, named) and not protocols.writes(request)
        if run.window.attribute(request).counts and request.ok and not request.endless
    ]


async def _read_on(subject: Subject, run: Run, reads: list[Request]) -> Scouted:
    standing = subject.standing
    if subject.gesture is None and route_of(run.tab.url) != route_of(standing.url):
        raise Untried(f"Loaded in a hidden context, the page ends on {route_of(run.tab.url):.100} instead.")
    # The session may have opened a dialog since it loaded, or closed one, so either screen may be the fuller.
    shares = share_shown(standing.screen, run.take.end), share_shown(run.take.end, standing.screen)
    if subject.gesture is None and max(shares) < LEAST_SHARE:
        raise Untried("Loaded in a hidden context, the page shows something else than the session does.")
    distinct = [replace(read) for read in {key_of(subject, read): read for read in reads}.values()]
    await fill_responses(run.tab, distinct)
    if distinct:
        await run.pass_time(HORIZON_SECONDS)
    return Scouted(run.take, reads=distinct, errors=len(run.tab.journal.errors.since(run.window.since)))


async def _wait_on_write(subject: Subject, run: Run) -> Scouted:
    gesture, first, sent_twice = subject.gesture, run.taken[0], False
    assert gesture is not None
    is_press = gesture.action in ("click", "dblclick", "press", "submit")
    if is_press and run.in_form and first.request.method in ("POST", "PATCH") and not is_given_up(run):
        await run.act_again(gesture)
        await run.pass_time(run.at + 1, stop=lambda: is_given_up(run))
        sent_twice = not _has_idempotency_key(first) and any(_is_alike(one, first) for one in run.taken[1:])
        if sent_twice:
            await run.take_picture()
    await run.pass_time(HORIZON_SECONDS, stop=lambda: is_given_up(run))
    return Scouted(run.take, first.request, sent_twice, picture=run.picture)


def is_given_up(run: Run) -> bool:
    """Whether the app has aborted all that is being held. It is then no longer waiting."""
    return bool(run.held) and all(one.record and one.record.ending for one in run.held)


def _is_alike(later: Intercepted, first: Intercepted) -> bool:
    """The records know when each was sent, so that a timestamp in the body is no difference. Files are not read."""
    one, other = later.record or later.request, first.record or first.request
    return (one.request_body_unread and other.request_body_unread) or protocols.repeats(one, other)


def _has_idempotency_key(write: Intercepted) -> bool:
    request = write.paused.event.request
    return any(map(_IDEMPOTENCY.search, (*request.headers, request.url, write.request.request_body or "")))
