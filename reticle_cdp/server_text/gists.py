"""The one line of a failed reply that says why, and the stack frames in it."""

import html
import json
import re
from contextlib import suppress
from http import HTTPStatus
from typing import Any, NamedTuple

from ..model.proof.records import CallSite
from ..model.support.printing import clip
from .lines import plain
from .traces import MOST_FRAMES, Frame, exception_in, frames_in, is_dependency

LONGEST_GIST = 140
MOST_CHARACTERS_READ = 1_000_000
DEEPEST = 5
# Most telling first. A problem document's `title` is the same for every failure of its type.
_MESSAGE_KEYS = (
    "detail", "error_description", "errorMessage", "message", "msg", "error", "errors", "err", "exception", "reason",
    "title", "json", "data",
)  # fmt: skip
_STACK_KEYS = frozenset({"stack", "stacktrace", "stack_trace", "trace", "traceback", "backtrace"})
_STATUS_WORDS = frozenset({"error", "server error", *(status.phrase.lower() for status in HTTPStatus)})
_STATUS_NUMBER = re.compile(r"\(?\b[45]\d\d\b\)?[: -]*")
_NOT_TEXT = re.compile(r"<(script|style)\b.*?(?:</\1>|\Z)", re.I | re.S)
_LINE_BREAK = re.compile(r"<(?:br|/?(?:p|div|pre|li|tr|h\d|title|textarea))\b[^<>]*>", re.I)
_TAG = re.compile(r"</?[a-z!][^<>]*>", re.I)
_TELLS_OF_FAILURE = re.compile(r"error|exception|not found|not allowed|denied|forbidden|expired|invalid|^Cannot ", re.I)
# The parts of each debug page that name its exception.
_DEBUG_PAGES = [
    re.compile(pattern, re.S)
    for pattern in (
        r'<h1>(\w++)[^<]{0,500}+</h1>\s*<pre class="exception_value">([^<]*)',  # Django
        r"<title>([^<]{1,2000}?)// Werkzeug Debugger",  # Flask
        r'<h1>\s*+([\w:]++)[^<]{0,500}+</h1>\s*</header>.{0,2000}?<(?:div|h2)(?: class="message")?>([^<]+)',  # Rails
        r"<title>Starlette Debugger</title>.{0,5000}?<h2>([^<]*)",
        r'data-next-error-message="([^"]*)',
    )
]
_HEADINGS = [re.compile(rf"<{tag}\b[^<>]*>([^<]+)", re.I) for tag in ("title", "h1", "pre", "p")]
_NEXT_DATA = re.compile(r'<script id="__NEXT_DATA__"[^<>]*>([^<]*)')
_NEXT_STACK = re.compile(r'data-next-error-stack="([^"]*)')
_STARLETTE_FRAME = re.compile(r'"frame-filename">([^<]+)</span>,\s*line <i>(\d{1,9})<')
_ERROR_ROW = re.compile(r"^[0-9a-f]+:E(\{.*)", re.M)
_DJANGO_TEXT = re.compile(r"(\w+) at /\S*\n(.+)\n")


class Gist(NamedTuple):
    text: str | None
    """None if the body says no more than the status does."""
    frames: list[Frame]
    bundled: tuple[CallSite, ...] = ()
    """Frames in the server's bundles, which only their source maps can place."""


def gist_of(body: str, content_type: str, status: int) -> Gist:
    body = body[:MOST_CHARACTERS_READ].lstrip("\ufeff \t\r\n")
    with suppress(ValueError, RecursionError):
        return gist_of_data(json.loads(body))
    if content_type == "text/x-component":
        return _of_component_rows(body)
    if body.startswith("<") or ("html" in content_type and _TAG.search(body)):
        return _of_page(body, status)
    return _of_text(body) if content_type.startswith("text/") or not content_type else Gist(None, [])


def gist_of_data(value: Any) -> Gist:
    stack = "\n".join(_stacks(value, DEEPEST))
    # Laravel gives the innermost place in two fields.
    match value:
        case {"file": str(file), "line": int(line)} if not is_dependency(file):
            thrown = [Frame(file, line)]
        case _:
            thrown = []
    return Gist(_message(value, DEEPEST) or _line(exception_in(stack)), thrown + frames_in(stack))


def _message(value: Any, depth: int, is_error: bool = False) -> str | None:
    if isinstance(value, str):
        return _of_text(value).text
    if not depth or not isinstance(value, list | dict):
        return None
    if isinstance(value, list):
        return next(filter(None, (_message(item, depth - 1, is_error) for item in value[:5])), None)
    for key in _MESSAGE_KEYS:
        if key in value and (found := _message(value[key], depth - 1, key in ("error", "errors"))):
            return found
    # A rejected form has a list of complaints for each field.
    for name, item in list(value.items())[:20]:
        is_complaint = name not in _STACK_KEYS and (is_error or isinstance(item, list))
        if is_complaint and (found := _message(item, depth - 1)):
            return _line(f"{name}: {found}")
    return None


def _stacks(value: Any, depth: int, key: str = "") -> list[str]:
    if isinstance(value, str):
        return [value] if key.lower() in _STACK_KEYS or "\n" in value else []
    if not depth or not isinstance(value, list | dict):
        return []
    items = value.items() if isinstance(value, dict) else ((key, item) for item in value[:200])
    return [text for name, item in items for text in _stacks(item, depth - 1, name)]


def _of_component_rows(body: str) -> Gist:
    """React sends what a server action threw as a row, and in development with its stack."""
    if row := _ERROR_ROW.search(body):
        with suppress(ValueError, RecursionError, LookupError, TypeError):
            error = json.loads(row[1])
            stack = [CallSite(str(f[1]), int(f[2]) - 1, int(f[3]) - 1) for f in error.get("stack", ())[:MOST_FRAMES]]
            return Gist(_line(f"{error.get('name', 'Error')}: {error['message']}"), [], tuple(stack))
    return Gist(None, [])


def _of_text(text: str) -> Gist:
    text = plain(text).strip()
    django = _DJANGO_TEXT.match(text)
    said = f"{django[1]}: {django[2]}" if django else exception_in(text)
    return Gist(_line(said) or next(filter(None, map(_line, text.split("\n", 3)[:3])), None), frames_in(text))


def _of_page(page: str, status: int) -> Gist:
    if data := _NEXT_DATA.search(page):
        with suppress(ValueError, RecursionError, LookupError, TypeError):
            return gist_of_data(json.loads(data[1])["err"])
    markup = _NOT_TEXT.sub("", page)
    # Flask repeats its traceback, as plain text, in a comment.
    text = html.unescape(_TAG.sub("", _LINE_BREAK.sub("\n", markup.replace("<!--", "")))).replace("\xa0", " ")
    stack = "\n".join([*map(html.unescape, _NEXT_STACK.findall(markup)[:1]), text])
    frames = [Frame(html.unescape(file), int(line)) for file, line in _STARLETTE_FRAME.findall(markup)]
    frames = [frame for frame in frames if not is_dependency(frame.file)] or frames_in(stack)
    if debug := next(filter(None, (shape.search(markup) for shape in _DEBUG_PAGES)), None):
        return Gist(_line(html.unescape(": ".join(debug.groups()))), frames)
    headings = [html.unescape(found[1]) for shape in _HEADINGS if (found := shape.search(markup))]
    # A page that merely comes with a bad status, as a rejected form does, has the site's usual title.
    telling = [heading for heading in headings if _TELLS_OF_FAILURE.search(heading)]
    candidates = [exception_in(stack), *telling, *(headings if status >= 500 else ())]
    return Gist(next(filter(None, map(_line, candidates)), None), frames)


def _line(text: str | None) -> str | None:
    line = " ".join(plain((text or "")[:2000]).split())
    says_more = _STATUS_NUMBER.sub("", line).strip(" .").lower() not in _STATUS_WORDS
    return clip(line, LONGEST_GIST) if line and says_more else None
