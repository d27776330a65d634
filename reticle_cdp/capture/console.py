"""Console calls and uncaught errors, as the lines that DevTools would print."""

import re

from ..devtools import Runtime
from ..model.proof.events import Level, Log
from ..model.proof.records import CallSite
from .errors import gist
from .stacks import read_stack

MOST_CHARACTERS = 8000
_LEVELS: dict[str, Level] = {"error": "error", "assert": "error", "warning": "warn", "info": "info"}
_PLACEHOLDER = re.compile(r"%[sdifoOc%]")
_STACK_LINES = re.compile(r"\n\s+at .*")


def console_line(event: Runtime.ConsoleAPICalled, seq: int) -> Log:
    words = [_render(argument) for argument in event.args]
    if len(words) > 1 and event.args[0].type == "string" and "%" in words[0]:
        rest = words[:0:-1]

        def fill(match: re.Match[str]) -> str:
            if match[0] == "%%" or not rest:
                return "%" if match[0] == "%%" else match[0]
            word = rest.pop()
            return "" if match[0] == "%c" else word

        words = [_PLACEHOLDER.sub(fill, words[0]), *rest[::-1]]
    log = _log(seq, _LEVELS.get(event.type, "log"), " ".join(words), event.stack_trace)
    log.cut |= any(map(_is_partial, event.args))
    return log


def uncaught_error(details: Runtime.ExceptionDetails, seq: int) -> Log:
    log = _log(seq, "error", _render(details.exception) if details.exception else details.text, details.stack_trace)
    log.uncaught = True
    log.cut |= details.exception is not None and _is_partial(details.exception)
    log.rejection = str(details.exception_id) if "(in promise)" in details.text else None
    if not log.stack and details.url:
        log.stack = (CallSite(details.url, details.line_number, details.column_number, details.script_id or ""),)
    return log


def _log(seq: int, level: Level, text: str, trace: Runtime.StackTrace | None) -> Log:
    cause, stack = read_stack(trace)
    kept = stack if level in ("error", "warn") else stack[:3]
    return Log(
        seq=seq, level=level, text=gist(text, MOST_CHARACTERS), cut=len(text) > MOST_CHARACTERS, cause=cause, stack=kept
    )


def _is_partial(remote: Runtime.RemoteObject) -> bool:
    """The browser previews one level of an object, a few of its fields, and the ends of a long string."""
    if remote.type != "object" or remote.subtype in ("null", "error", "date", "regexp"):
        return False
    if not remote.preview or remote.preview.overflow or remote.subtype not in (None, "array"):
        return True
    return any(
        (f.type == "object" and f.subtype != "null") or "…" in (f.value or "") for f in remote.preview.properties
    )


def _render(remote: Runtime.RemoteObject) -> str:
    if remote.value is not None:
        return str(remote.value).lower() if isinstance(remote.value, bool) else str(remote.value)
    description = "null" if remote.subtype == "null" else remote.description or remote.type
    if remote.subtype == "error":
        return _STACK_LINES.sub("", description)
    if not (preview := remote.preview) or remote.subtype not in (None, "array"):
        return description
    is_array = remote.subtype == "array"
    items = [_preview_value(one) if is_array else f"{one.name}: {_preview_value(one)}" for one in preview.properties]
    inside = ", ".join([*items, "…"] if preview.overflow else items)
    return f"[{inside}]" if is_array else f"{{{inside}}}"


def _preview_value(item: Runtime.PropertyPreview) -> str:
    value = item.type if item.value is None else item.value
    return '"' + value.replace('"', '\\"') + '"' if item.type == "string" else _STACK_LINES.sub("", value)
