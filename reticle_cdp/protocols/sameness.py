"""What is left of a request's content without the parts that differ each time that it is sent."""

import re
from collections.abc import Hashable, Iterator, Mapping
from datetime import datetime
from functools import lru_cache
from typing import Any
from zlib import crc32

# A time this close to the sending was read off the clock. One further away was chosen, as a due date is.
JUST_NOW = 60.0
_CREDENTIAL = (
    r".*[cx]srf.*|nonce|.*captcha.*"
    r"|(?:access|auth|authenticity|bearer|form|id|refresh|security|session|turnstile|.*verification)?token"
)
_PROTOCOL_ID = (
    r"x?(?:trace|span|correlation|clientmutation|clientrequest)id|x?idempotency(?:key|token)|traceparent"
    r"|rsc|cachebust(?:er)?|nocache"
)
_NEVER_CONTENT = re.compile(f"{_CREDENTIAL}|{_PROTOCOL_ID}")
_SIGNATURE = re.compile(r"[\w+/=%.-]{32,}")
_RECORD_ID = re.compile(r"(?:^|[_.\[-])(?i:ids?|pk|key|uuid|sku)\]?$|[a-z](?:Ids?|IDs?|Key)$")
_CLOCK = re.compile(r"|t|ts|now|since|(?:client|local|current)?(?:time|timestamp|ts)")
_STAMP = re.compile(r"at|(?:created|updated|modified|edited|sent|saved|requested|last[a-z]*)(?:at|on|time)?")
_EPOCH = re.compile(r"1\d{9}(\d{3})?(?:\.\d+)?")
_DATE_AND_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d\S*")
_FRACTION = re.compile(r"\d+\.\d+")
# The browser's own headers, and those in which libraries count attempts, sign or trace.
_PLUMBING = re.compile(
    r"accept.*|content-.*|origin|referer|user-agent|cookie|sec-.*|if-.*|priority|baggage|b3|newrelic|next-router-.*"
    r"|.*(?:auth|token|signature|date|time|retry|attempt|trace|request-?id|correlation|datadog|-b3-|sdk|stainless).*"
)
_RANDOM = re.compile(r"0\.\d{12,}")


def essence(value: Any, now: float, key: str = "") -> Hashable:
    """Equal for two contents that differ only in the order of keys, in protocol ids, in times and in tokens."""
    if isinstance(value, dict):
        kept = [name for name, item in value.items() if not _varies(name, item, now)]
        kept = kept or [name for name, item in value.items() if _may_be_the_subject(name, item, now)]
        return frozenset((name, essence(value[name], now, name)) for name in kept)
    if isinstance(value, list | tuple):
        return tuple(essence(item, now, key) for item in value)
    # Python takes True for 1.
    return (bool, value) if isinstance(value, bool) else value if value == value else "NaN"


def essence_of_query(pairs: list[tuple[str, str]], now: float) -> Hashable:
    """A random number in a query is there to defeat the cache."""
    kept = [
        (name, value)
        for name, value in pairs
        if not _varies(name, value, now) and (_RECORD_ID.search(name) or not _RANDOM.fullmatch(value or name))
    ]
    return tuple(sorted(kept, key=lambda pair: pair[0]))


@lru_cache(maxsize=1024)
def _role(key: str) -> str:
    word = re.sub(r"[^a-z0-9]", "", key.lower())
    if _NEVER_CONTENT.fullmatch(word):
        return "noise"
    if word in ("sig", "signature", "xamzsignature"):
        return "signature"
    if _RECORD_ID.search(key):
        return "id"
    if key.isascii() and _CLOCK.fullmatch(word):
        return "clock"
    return "stamp" if _STAMP.fullmatch(word) else "content"


def _varies(key: str, value: Any, now: float) -> bool:
    role = _role(key[:100])
    if role == "id" or isinstance(value, bool) or not isinstance(value, str | int | float):
        return False
    text = str(value)
    if role in ("noise", "signature"):
        # A person's signature is content.
        return role == "noise" or _SIGNATURE.fullmatch(text) is not None
    if (moment := moment_in(text)) is not None:
        return role != "content" or abs(moment - now) < JUST_NOW
    # `performance.now()` counts from the page's start, and has a fraction.
    return role == "clock" and _FRACTION.fullmatch(text) is not None


def _may_be_the_subject(key: str, value: Any, now: float) -> bool:
    """With nothing else beside it, a bare token or a chosen time is what the request is about."""
    moment = moment_in(str(value)) if _role(key[:100]) == "clock" else None
    return key == "token" or (moment is not None and abs(moment - now) >= JUST_NOW)


def possible_subjects(value: Any, now: float) -> Iterator[tuple[str, Any]]:
    """The fields that `essence` leaves out, but that may say which record is meant."""
    return (field for field in fields_in(value) if _varies(*field, now) and _may_be_the_subject(*field, now))


def fields_in(value: Any) -> Iterator[tuple[str, Any]]:
    """Each plain value at any depth, with the key that it stands under."""
    waiting = [("", value)]
    while waiting:
        key, item = waiting.pop()
        if isinstance(item, dict):
            waiting += item.items()
        elif isinstance(item, list | tuple):
            waiting += [(key, inner) for inner in item]
        else:
            yield key, item


def header_marks(headers: Mapping[str, str]) -> dict[str, int]:
    """A checksum of each header that may say which record is meant, since its value might be a secret."""
    return {
        name: crc32(value.encode(errors="replace")) & 0xFFFF
        for name, value in headers.items()
        if not _PLUMBING.fullmatch(name) and _role(name[:100]) != "noise"
    }


def moment_in(text: str) -> float | None:
    if epoch := _EPOCH.fullmatch(text):
        return float(text) / (1000 if epoch[1] else 1)
    try:
        return datetime.fromisoformat(text).timestamp() if _DATE_AND_TIME.fullmatch(text) else None
    except (ValueError, OverflowError, OSError):
        return None


def names_a_record(key: str) -> bool:
    return _role(key[:100]) == "id"
