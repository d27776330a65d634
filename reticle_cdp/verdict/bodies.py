"""What request and response bodies say."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl

from ..model.events import Request
from .values import MISSING, Text, parse_json

_MAY_HOLD_JSON = ("", "text/plain", "text/html", "text/javascript", "text/x-component", "application/octet-stream")
_ROW = re.compile(rb":(?:T([0-9a-f]+),|([^\n]*)\n?)")
_BOUNDARY = re.compile(r'boundary="?([^";\s]+)')
_PART = re.compile(r'name="([^"]*)"(?:; filename="([^"]*)")?.*?\r\n\r\n(.*)\r\n', re.DOTALL)
_GRAPHQL_NOISE = re.compile(r'#[^\n]*|"(?:\\.|[^"\\])*"')
_GRAPHQL_ARGUMENTS = re.compile(r"\([^()]*\)")
_GRAPHQL_START = re.compile(r"\s*(?:\{|(?:query|fragment|subscription)\b[^{]*\{)")
# Outside its arguments a document has only names, and each brace or alias leads to one. A JSON filter has more.
_NOT_GRAPHQL = re.compile(r"[^\w\s,{}:.@]|[{:](?![\s,]*(?:[A-Za-z_]|\.\.\.))")
_GRAPHQL_FIELDS = frozenset({"query", "variables", "operationName", "extensions", "id"})
_FORM_SIGNS = re.compile(
    r"""<input\b[^<>]*\btype\s*=\s*["']?password|<[a-z][^<>]*\baria-invalid\s*=\s*["']?true""", re.I
)


def request_value(request: Request) -> Any:
    """The request body as JSON, or as the fields of a form."""
    body = request.request_body or ""
    if (value := parse_json(body)) is not MISSING:
        return value
    if boundary := _BOUNDARY.search(request.request_type):
        parts = filter(None, map(_PART.search, body.split("--" + boundary[1])))
        pairs = [(part[1], part[2] or part[3]) for part in parts]
    else:
        pairs = parse_qsl(body, keep_blank_values=True)
    fields: dict[str, list[Text]] = {}
    for name, text in pairs:
        fields.setdefault(name, []).append(Text(text))
    return {name: values[0] if len(values) == 1 else values for name, values in fields.items()}


def fingerprint(request: Request) -> tuple[str, str, str]:
    """Equal for a request and its repeat. A multipart boundary is random, and a body that we lack matches no other."""
    body = f"unread {request.seq}" if request.request_body_unread else request.request_body or ""
    boundary = _BOUNDARY.search(request.request_type)
    return request.method, request.url, body.replace(boundary[1], "") if boundary else body


def is_graphql_read(request: Request) -> bool:
    if request.method != "POST":
        return False
    if request.request_type.startswith("application/graphql") and _reads({"query": request.request_body}):
        return True
    if '"query"' not in (request.request_body or ""):
        return False
    value = request_value(request)
    operations = value if isinstance(value, list) else [value]
    return all(isinstance(operation, dict) and _reads(operation) for operation in operations)


def _reads(operation: dict[str, Any]) -> bool:
    if not isinstance(operation.get("query"), str) or operation.keys() - _GRAPHQL_FIELDS:
        return False
    document = _GRAPHQL_NOISE.sub(lambda noise: "" if noise[0][0] == "#" else '"', operation["query"])
    # Twice, since a variable's definition may hold a directive with arguments of its own.
    document = _GRAPHQL_ARGUMENTS.sub(" ", _GRAPHQL_ARGUMENTS.sub(" ", document))
    if _NOT_GRAPHQL.search(document):
        return False
    mutations = re.findall(r"(?:^|\})\s*mutation\b\s*(\w*)", document)
    chosen = operation.get("operationName")
    return bool(_GRAPHQL_START.match(document)) and (not mutations or bool(chosen and chosen not in mutations))


def may_report_failure(request: Request) -> bool:
    """Whether the reply is of a kind that a verdict must read."""
    if not request.ok or request.status in (204, 205, 301, 302, 303) or request.streaming or request.attachment:
        return False
    return "json" in request.content_type or request.content_type in _MAY_HOLD_JSON


def reported_failure(request: Request) -> dict[str, Any]:
    """The top-level fields by which the reply says that it failed."""
    body = request.body or ""
    if request.content_type.startswith("text/x-component"):
        rows = list(_server_component_rows(body.encode()))
    else:
        value = parse_json(body)
        rows = value if isinstance(value, list) else [value]
    for row in rows:
        if isinstance(row, dict) and (fields := {key: item for key, item in row.items() if _says_failed(key, item)}):
            return fields
    return {}


def _server_component_rows(body: bytes) -> Iterator[Any]:
    """A long text is a row of its own, with its length in place of a line end."""
    position = 0
    while row := _ROW.search(body, position):
        position = row.end() + int(row[1] or b"0", 16)
        if row[2]:
            yield parse_json(row[2].decode(errors="replace"))


def _says_failed(key: str, value: Any) -> bool:
    if key in ("error", "errors"):
        # React's wire format spells `undefined` as a string.
        return bool(value) and value != "$undefined"
    return (key in ("ok", "success") and value is False) or (key == "type" and value in ("failure", "error"))


def is_form_page(request: Request) -> bool:
    return "html" in request.content_type and _FORM_SIGNS.search(request.body or "") is not None
