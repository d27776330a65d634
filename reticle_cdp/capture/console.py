"""Console calls and uncaught errors, as the lines that DevTools would print."""

import re

from ..model.predicates import Level
from ..model.proof.events import Log
from ..model.proof.records import CallSite
from ..model.wire import Json
from .stacks import read_stack

MOST_CHARACTERS = 8000
_LEVELS: dict[str, Level] = {"error": "error", "assert": "error", "warning": "warn", "info": "info"}
_PLACEHOLDER = re.compile(r"%[sdifoOc%]")
_STACK_LINES = re.compile(r"\n\s+at .*")


def console_line(params: Json, seq: int) -> Log:
    words = [_render(argument) for argument in params["args"]]
    if len(words) > 1 and params["args"][0]["type"] == "string" and "%" in words[0]:
        rest = words[:0:-1]

        def fill(match: re.Match[str]) -> str:
            if match[0] == "%%" or not rest:
                return "%" if match[0] == "%%" else match[0]
            word = rest.pop()
            return "" if match[0] == "%c" else word

        words = [_PLACEHOLDER.sub(fill, words[0]), *rest[::-1]]
    log = _log(seq, _LEVELS.get(params["type"], "log"), " ".join(words), params.get("stackTrace"))
    log.cut |= any(map(_is_partial, params["args"]))
    return log


def uncaught_error(params: Json, seq: int) -> Log:
    details = params["exceptionDetails"]
    text = _render(details["exception"]) if "exception" in details else details["text"]
    log = _log(seq, "error", text, details.get("stackTrace"))
    log.uncaught = True
    log.cut |= _is_partial(details.get("exception", {}))
    log.rejection = str(details["exceptionId"]) if "(in promise)" in details["text"] else None
    if not log.stack and details.get("url"):
        log.stack = (
            CallSite(details["url"], details["lineNumber"], details["columnNumber"], details.get("scriptId", "")),
        )
    return log


def _log(seq: int, level: Level, text: str, trace: Json | None) -> Log:
    cause, stack = read_stack(trace)
    kept = stack if level in ("error", "warn") else stack[:3]
    return Log(
        seq=seq, level=level, text=text[:MOST_CHARACTERS], cut=len(text) > MOST_CHARACTERS, cause=cause, stack=kept
    )


def _is_partial(remote: Json) -> bool:
    """The browser previews one level of an object, a few of its fields, and the ends of a long string."""
    if remote.get("type") != "object" or remote.get("subtype") in ("null", "error", "date", "regexp"):
        return False
    preview = remote.get("preview")
    if not preview or preview["overflow"] or remote.get("subtype") not in (None, "array"):
        return True
    fields = preview["properties"]
    return any((f["type"] == "object" and f.get("subtype") != "null") or "…" in f.get("value", "") for f in fields)


def _render(remote: Json) -> str:
    if "value" in remote:
        value = remote["value"]
        return "null" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    description: str = remote.get("description") or remote["type"]
    if remote.get("subtype") == "error":
        return _STACK_LINES.sub("", description)
    preview = remote.get("preview")
    if not preview or remote.get("subtype") not in (None, "array"):
        return description
    is_array = remote.get("subtype") == "array"
    items = [
        _preview_value(item) if is_array else f"{item['name']}: {_preview_value(item)}"
        for item in preview["properties"]
    ]
    inside = ", ".join([*items, "…"] if preview["overflow"] else items)
    return f"[{inside}]" if is_array else f"{{{inside}}}"


def _preview_value(item: Json) -> str:
    value = str(item.get("value", item["type"]))
    return '"' + value.replace('"', '\\"') + '"' if item["type"] == "string" else _STACK_LINES.sub("", value)
