"""Matching a claim against a body, as it was sent or as its protocol decodes it."""

import html
import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote, unquote_plus

from .values import MISSING, at_path, mismatch

# Every JSON string is matched, so that a quotation mark inside one is never taken for the start of a key.
_JSON_KEY = re.compile(r'"((?:[^"\\\n]|\\.)*+)"(?=\s*:)|"(?:[^"\\\n]|\\.)*+"')
_FORM_KEY = re.compile(r"(?:^|&)([^=&]*)=")
_PART_KEY = re.compile(r'; name="([^"]*)"|' + _JSON_KEY.pattern)
_SPACE_IN_JSON = re.compile(r'(?<=":) |(?<=,) (?=")')
_BEGINS_WITH_A_KEY = re.compile(r"\w+=")
_ENDS_IN_A_VALUE = re.compile(r"(?:[^/]/|=|\":\s*)-?\d+$")


def _pattern(needle: str) -> str:
    """A number that is a value of its own is matched whole: /todos/1 is not /todos/12, nor page=1 page=10."""
    return re.escape(needle) + (r"(?!\.?\d)" if _ENDS_IN_A_VALUE.search(needle) else "")


def in_url(needle: str, url: str) -> bool:
    """As it was sent, or decoded. A plus sign stands for a space only in the query, whose order does not matter."""
    path, mark, query = url.partition("?")
    forms = url, unquote(url), unquote(path) + mark + unquote_plus(query)
    if any(_in_url(one, form) for form in forms for one in (needle, unquote(needle) if "%20" in needle else needle)):
        return True
    start, mark, pairs = needle.partition("?")
    sent = {*query.partition("#")[0].split("&"), *unquote_plus(query).partition("#")[0].split("&")}
    return bool(start and pairs) and path.endswith(start) and sent.issuperset(pairs.split("&"))


def _in_url(needle: str, url: str) -> bool:
    if "*" in needle.partition("?")[0] and needle not in url:
        # A wildcard, as Playwright and Cypress take. The groups are atomic, so that no URL is slow to match.
        *before, last = re.split(r"\*+", needle.lstrip("*"))
        start = "".join(f"(?>.*?{re.escape(part)})." for part in before)
        return re.match(f"{start}.*?{_pattern(last)}", url) is not None
    # A key is matched from its start: page=2 is not per_page=2.
    start = r"(?<![\w-])" if _BEGINS_WITH_A_KEY.match(needle) else ""
    return needle in url and re.search(start + _pattern(needle), url) is not None


def contains(needle: str, raw: str, content_type: str, views: tuple[Any, ...]) -> bool:
    """A key matches only as a whole: "shipped" says nothing true of `"shippedAt": null`."""
    if not views:
        return needle in raw or ("html" in content_type and needle in html.unescape(raw))
    if "urlencoded" in content_type and not raw.startswith(("{", "[")):
        found = _occurs(needle, raw, _FORM_KEY) or _occurs(needle, unquote_plus(raw), _FORM_KEY)
    else:
        found = _occurs(needle, raw, _PART_KEY)
    return (
        found
        or any(needle in text for text in strings_in(list(views)))
        or any(
            _occurs(_SPACE_IN_JSON.sub("", needle), _as_json(view), _JSON_KEY) for view in views if view is not MISSING
        )
    )


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _occurs(needle: str, text: str, keys: re.Pattern[str]) -> bool:
    if needle not in text:
        return False
    inside_keys = bytearray(len(text) + 1)
    for key in keys.finditer(text):
        if key.lastindex:
            start, end = key.span(key.lastindex)
            inside_keys[start + 1 : end] = b"\1" * (end - start - 1)
    places = (found.start() for found in re.finditer(f"(?={_pattern(needle)})", text))
    return any(not inside_keys[start] and not inside_keys[start + len(needle)] for start in places)


def strings_in(value: Any, skipping: frozenset[str] = frozenset()) -> Iterator[str]:
    pending = [value]
    while pending:
        if isinstance(item := pending.pop(), str):
            yield item
        elif isinstance(item, dict):
            pending += [inner for key, inner in item.items() if key not in skipping]
        elif isinstance(item, list):
            pending += item


def mismatch_in(views: tuple[Any, ...], wanted: dict[str, Any]) -> str | None:
    """None if some shape of the body matches. Otherwise the fault in the shape that has most of the paths."""
    if not wanted or any(mismatch(view, wanted) is None for view in views):
        return None
    nearest = max(views, key=lambda view: sum(at_path(view, path) is not MISSING for path in wanted), default=MISSING)
    return mismatch(nearest, wanted)
