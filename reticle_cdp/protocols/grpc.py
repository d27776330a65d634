"""gRPC-web and Connect. Without the schema a protobuf message cannot be read, but how the call went can."""

import re
import zlib
from base64 import b64decode
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from .reader import UNREAD, Call, Failure, Part, Reader, Received, Reply, Sent, views_of_batch
from .text import MISSING, parse_json

_FRAMED = ("application/grpc", "application/connect+")
_COMPRESSED, _END_OF_STREAM, _TRAILERS = 0x01, 0x02, 0x80
_MOST_INFLATED_BYTES = 5_000_000


def _call(sent: Sent) -> Call | None:
    """The URL names the method. Only a Connect call by GET is known to be a read."""
    if not sent.content_type.startswith((*_FRAMED, "application/proto")):
        return None
    # The frame's header comes before the message.
    value = parse_json(sent.text[sent.text.find('{"') :]) if "json" in sent.content_type else MISSING
    return Call((Part(content=sent.text),), ()) if value is MISSING else Call((Part(content=value),), (value,))


def _frames(received: Received) -> Iterator[tuple[int, str]]:
    body = received.bytes
    if "-text" in received.content_type:
        # Each piece of the stream is padded by itself.
        body = b"".join(b64decode(piece + b"==") for piece in re.findall(rb"[^=]{2,}", body))
    position = 0
    while (end := position + 5 + int.from_bytes(body[position + 1 : position + 5])) <= len(body):
        flags, data = body[position], body[position + 5 : end]
        if flags & _COMPRESSED:
            data = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(data, _MOST_INFLATED_BYTES)
        yield flags, data.decode(errors="replace")
        position = end


def _reply(received: Received, call: Call | None) -> Reply | None:
    if not received.content_type.startswith(_FRAMED):
        # A unary Connect call fails by its HTTP status alone.
        return Reply() if call and received.content_type == "application/proto" else None
    try:
        frames = list(_frames(received))
    except (ValueError, zlib.error):
        return UNREAD
    messages: list[Any] = []
    trailers, end = dict(received.headers), MISSING
    for flags, text in frames:
        if flags & _TRAILERS:
            trailers |= {name.lower(): value.strip() for name, value in re.findall(r"([\w-]+):(.*)", text)}
        elif flags & _END_OF_STREAM:
            end = parse_json(text)
        elif "json" in received.content_type and (message := parse_json(text)) is not MISSING:
            messages.append(message)
    if (status := trailers.get("grpc-status")) is not None:
        code = int(status) if status.isdecimal() else status
        end = {"error": {"code": code, "message": unquote(trailers.get("grpc-message", ""))}} if code else {}
    if isinstance(end, dict) and end.get("error"):
        return Reply((end, *views_of_batch(messages)), (Failure({"error": end["error"]}),))
    return Reply(views_of_batch(messages), unread=not isinstance(end, dict))


READER = Reader(_call, _reply, ("grpc-status", "grpc-message"))
