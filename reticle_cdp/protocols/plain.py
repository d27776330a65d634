"""Plain JSON, and the replies that have no way to report a failure: empty ones, text, pages and files."""

import re

from .envelopes import in_document
from .reader import UNREAD, Call, Failure, Part, Reader, Received, Reply, Sent
from .text import MISSING, parse_json

_FILE_TYPES = (
    "image/", "audio/", "video/", "font/", "model/", "text/csv", "application/pdf", "application/zip",
    "application/gzip", "application/x-zip", "application/x-tar", "application/epub", "application/msword",
    "application/rtf", "application/vnd.ms-", "application/vnd.openxmlformats", "application/vnd.oasis",
)  # fmt: skip
_FILE_SIGNATURES = (b"%PDF", b"PK\x03\x04", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"\x1f\x8b")
_AFTER_WARNINGS = re.compile(r'[>\n](?=\{\s*")')
_PHP_CRASH = re.compile(r"(?:Fatal|Parse) error(?:</b>)?: .*")
_UNTYPED = ("", "application/octet-stream")


def is_file(content_type: str, disposition: str) -> bool:
    named = disposition.lower().startswith("attachment") or "filename" in disposition
    return content_type.startswith(_FILE_TYPES) or (named and "json" not in content_type)


def _call(sent: Sent) -> Call:
    if sent.json is MISSING:
        return Call((Part(content=sent.text),), ())
    return Call((Part(content=sent.json),), (sent.json,))


def _reply(received: Received, _: Call | None) -> Reply:
    kind, text = received.content_type, received.text.lstrip()
    if received.json is not MISSING:
        return Reply((received.json,), in_document(received.json, received.status))
    # PHP prints its warnings ahead of the reply.
    start = _AFTER_WARNINGS.search(text) if text.rstrip().endswith("}") else None
    if start and (value := parse_json(text[start.end() :])) is not MISSING:
        return Reply((value,), in_document(value, received.status))
    if crash := _PHP_CRASH.search(text[:2000]):
        return Reply(failures=(Failure({"error": crash[0]}, suspected=True),))
    if not text or is_file(kind, received.headers.get("content-disposition", "")):
        return Reply()
    if kind in _UNTYPED and (received.data is not None or "\0" in text):
        return Reply(unread=not received.bytes.startswith(_FILE_SIGNATURES))
    if "json" in kind:
        # A bare word under JSON's type is text. What begins as JSON and does not parse was cut or garbled.
        return Reply(unread=text.startswith(("{", "[")) or received.data is not None)
    is_text = kind in _UNTYPED or "html" in kind or "javascript" in kind or kind.startswith("text/")
    return Reply() if is_text and not kind.endswith("/xml") else UNREAD


READER = Reader(_call, _reply, ("content-disposition", "content-length"))
