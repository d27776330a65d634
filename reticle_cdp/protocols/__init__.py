"""What a request means and how it went, whatever its wire protocol.

To teach a new protocol, write a module with a `READER` and add it to `READERS`.
"""

import re
from collections.abc import Collection, Hashable
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from ..model.proof.events import Ending, Request
from . import (
    data_stream,
    event_stream,
    forms,
    graphql,
    grpc,
    inertia,
    json_rpc,
    livewire,
    multipart,
    ndjson,
    plain,
    server_actions,
    trpc,
    turbo_stream,
)
from .envelopes import MESSAGE_FIELDS
from .fresh_ids import Draw, is_fresh, without_fresh_ids
from .memo import Memo
from .reader import UNREAD, Call, Failure, Part, Reader, Received, Reply, Sent
from .sameness import essence, essence_of_query, fields_in, possible_subjects

# The first to recognise a request, or a reply, reads it. The last recognises everything.
READERS: tuple[Reader, ...] = (
    server_actions.READER,
    grpc.READER,
    trpc.READER,
    graphql.READER,
    json_rpc.READER,
    forms.READER,
    turbo_stream.READER,
    multipart.READER,
    data_stream.READER,
    inertia.READER,
    livewire.READER,
    event_stream.READER,
    ndjson.READER,
    plain.READER,
)
# These say what is meant, or for whom, just as a part of the URL would.
_ADDRESSING = frozenset(
    {"x-http-method-override", "x-amz-target", "soapaction"}
    | {f"x-{owner}-id" for owner in ("tenant", "account", "org", "organization", "workspace", "project", "team")}
)
HEADERS = _ADDRESSING.union(*(reader.headers for reader in READERS))
"""The headers that a request's record must keep."""

_BOUNDARY = re.compile(r'boundary="?([^";\s]+)')
_REFUSALS = (401, 403, 419)
_BODILESS = (204, 205, 301, 302, 303)


@dataclass(frozen=True)
class _Understood:
    reader: Reader
    sent: Sent
    call: Call
    clock: float

    @cached_property
    def address(self) -> Hashable:
        query = [pair for pair in self.sent.query if pair[0] not in self.call.parameters]
        headers = frozenset(pair for pair in self.sent.headers.items() if pair[0] in _ADDRESSING)
        return self.sent.method, self.call.endpoint or self.sent.endpoint, essence_of_query(query, self.clock), headers

    @cached_property
    def parts(self) -> tuple[Hashable, ...]:
        return tuple((self.address, part.name, self.essence(part.content)) for part in self.call.parts)

    def essence(self, content: object) -> Hashable:
        try:
            return essence(content, self.clock)
        except RecursionError:
            return self.sent.text


_calls: Memo[_Understood] = Memo(2_000_000)
_replies: Memo[Reply] = Memo(2_000_000)


def _understand(request: Request) -> _Understood:
    text, kind = request.request_body or "", request.request_type

    def read() -> _Understood:
        boundary = _BOUNDARY.search(kind)
        media_type = kind.partition(";")[0].strip().lower()
        sent = Sent(
            media_type, request.request_headers, text, request.method, request.url, boundary[1] if boundary else ""
        )
        try:
            reader, call = next((one, call) for one in READERS if one.call and (call := one.call(sent)))
        except (RecursionError, ValueError):
            reader, call = plain.READER, Call((Part(content=text),), ())
        return _Understood(reader, sent, call, request.wall_time)

    key = request.method, request.url, kind, text, request.wall_time, *request.request_headers.items()
    return _calls.get(key, len(text) + len(request.url), read)


def call_of(request: Request) -> Call:
    """What it asks for."""
    return _understand(request).call


def writes(request: Request) -> bool:
    """Whether it may change something. One that its protocol does not show to be a read may."""
    return request.may_write and any(part.writes for part in call_of(request).parts)


def operation_of(request: Request) -> Hashable:
    """Its method and URL, with whatever its protocol uses to say what is meant."""
    understood = _understand(request)
    return understood.address, tuple(part.name for part in understood.call.parts)


def identity(request: Request) -> Hashable:
    """Equal for the same request: one operation and one content. A body that we lack matches no other."""
    return ("unread", request.seq) if request.request_body_unread else _understand(request).parts


def written_by(request: Request) -> list[Hashable]:
    """The identity of each write in it, since a batch may hold one twice or share one with another batch."""
    if request.request_body_unread:
        return [identity(request)]
    understood = _understand(request)
    return [mark for mark, part in zip(understood.parts, understood.call.parts, strict=True) if part.writes]


def identity_but_for_fresh_ids(request: Request, draws: Collection[Draw]) -> Hashable:
    """Equal for two requests that each add the same thing, under an id that the page has just made up."""
    read = _understand(request)
    if request.request_body_unread or request.method not in ("POST", "PUT"):
        return identity(request)
    try:
        contents = [
            without_fresh_ids(part.content, read.clock, draws, created=request.status == 201)
            for part in read.call.parts
        ]
    except RecursionError:
        return identity(request)
    # A PUT carries the new id in its path.
    parent, _, last = read.sent.endpoint.rpartition("/")
    in_path = bool(read.sent.text) and is_fresh(last, read.clock, draws)
    return (request.method, parent) if in_path else operation_of(request), tuple(map(read.essence, contents))


def repeats(later: Request, earlier: Request) -> bool:
    """Whether they are the same request. It knows more than `identity`: a reply that is handed back is no content."""
    if identity(later) == identity(earlier):
        return True
    now, before = _understand(later), _understand(earlier)
    if not (now.call.carried and before.call.carried) or operation_of(later) != operation_of(earlier):
        return False
    (state, rest), (_, earlier_rest) = now.call.carried, before.call.carried
    return reply_to(earlier).views[:1] == (state,) and now.essence(rest) == before.essence(earlier_rest)


def doubtful_difference(later: Request, earlier: Request) -> str | None:
    """Of two requests that count as the same, a field or a header whose change may mean another record."""

    def marks(request: Request) -> set[tuple[str, object]]:
        read = _understand(request)
        contents = [dict(read.sent.query), *(part.content for part in read.call.parts)]
        return {*possible_subjects(contents, read.clock), *request.header_marks.items()}

    # After a refusal, an app fetches new credentials and sends them in place of the old.
    refused = earlier.status in _REFUSALS
    return None if refused else min((name for name, _ in marks(later) ^ marks(earlier)), default=None)


def supersedes(later: Request, earlier: Request) -> bool:
    """Whether they are the same operation on the same record, so that the later leaves no need for the earlier."""

    def records(request: Request) -> dict[str, object]:
        views = [view for view in call_of(request).views if isinstance(view, dict)]
        return {key: value for view in views for key, value in view.items() if key.lower() in ("id", "pk", "uuid")}

    if operation_of(later) != operation_of(earlier) or records(later) != records(earlier):
        return False
    named_anew = later.method == "POST" and not records(later) and _answers_with_a_new_id(later)
    if later.status == 201 or named_anew:
        # It made a record, so the earlier one was to make another.
        return identity(later) == identity(earlier) or continues(later, earlier)
    return later.method != "PATCH" or _fields(earlier).keys() <= _fields(later).keys()


def _answers_with_a_new_id(request: Request) -> bool:
    """Whether a collection, such as /todos, answers with a record. Many servers create one under a 200."""
    record = next(iter(reply_to(request).views), None)
    is_collection = _understand(request).sent.endpoint.rstrip("/").endswith("s")
    return is_collection and isinstance(record, dict) and "id" in record and f"={record['id']}" not in request.url


def continues(later: Request, earlier: Request) -> bool:
    """Whether they differ only in texts that have grown, as when each key sends what has been typed so far."""
    now, before = _fields(later), _fields(earlier)
    changes = [(value, now.get(key)) for key, value in before.items() if value != now.get(key)]
    grown = all(isinstance(was, str) and isinstance(text, str) and text.startswith(was) for was, text in changes)
    return bool(changes) and grown and operation_of(later) == operation_of(earlier)


def is_blank_copy(later: Request, earlier: Request) -> bool:
    """Whether they differ only in texts that the later has left empty."""
    before = _fields(earlier)
    return continues(earlier, later) and all(value in ("", before.get(key)) for key, value in _fields(later).items())


def _fields(request: Request) -> dict[str, object]:
    return dict(fields_in([view for view in call_of(request).views[:1] if isinstance(view, dict)]))


def has_telling_body(request: Request) -> bool:
    """Whether the body of its reply could say how it went."""
    if request.status is None or request.status in _BODILESS or request.attachment:
        return False
    return not plain.is_file(request.content_type, request.headers.get("content-disposition", ""))


def reply_to(request: Request) -> Reply:
    """What came back, as far as it has been fetched."""
    if (text := request.body) is None:
        return UNREAD if has_telling_body(request) else Reply()
    understood, whole = _understand(request), request.ending is Ending.FINISHED and not request.hung_up

    def read() -> Reply:
        received = Received(request.content_type, request.headers, text, request.status or 0, request.body_bytes, whole)
        try:
            found = next(
                reply
                for reader in READERS
                if reader.reply
                and (reply := reader.reply(received, understood.call if reader is understood.reader else None))
            )
        except (RecursionError, ValueError):
            return UNREAD
        return _without_echoes(found, understood.call) if found.failures else found

    key = identity(request), request.status, request.content_type, text, whole, *request.headers.items()
    return _replies.get(key, len(text) + len(understood.sent.text), read)


def _without_echoes(reply: Reply, call: Call) -> Reply:
    """A chat sends back what a person wrote, and that may well be a complaint."""
    sent = {(key, value) for key, value in fields_in(call.views) if isinstance(value, str)}

    def is_echo(failure: Failure) -> bool:
        fields = set(fields_in(failure.fields))
        return failure.suspected and set() < fields <= sent and all(key in MESSAGE_FIELDS for key, _ in fields)

    return replace(reply, failures=tuple(one for one in reply.failures if not is_echo(one)))
