"""GraphQL over HTTP: single, batched, persisted, and with uploads."""

import re
from functools import lru_cache
from hashlib import sha256
from typing import Any

from . import forms
from .envelopes import in_document, in_payload
from .reader import Call, Failure, Part, Reader, Received, Reply, Sent, views_of_batch
from .text import MISSING, json_or_text, parse_json

_DOCUMENT_IDS = ("documentId", "doc_id", "queryId", "id")
_FIELDS = frozenset({"query", "variables", "operationName", "extensions", *_DOCUMENT_IDS})
_HASH_MISS = re.compile(r"PersistedQueryNot(?:Found|Supported)|PERSISTED_QUERY_NOT_(?:FOUND|SUPPORTED)")
# A toggle may answer false, and a sign-out null, but these do so when they have found no record.
_CHANGES_A_RECORD = re.compile(r"create|insert|update|edit|del|remove")
_OPENING = re.compile(r"(?:\s|#[^\n]*\n)*+(?:\{\s*[A-Za-z_.#]|(?:query|mutation|subscription|fragment)\b[^{]*\{)")


@lru_cache(maxsize=256)
def _operations(document: str) -> dict[str | None, bool]:
    """Whether each operation of the document writes, by name. Empty if it is not GraphQL."""
    if not _OPENING.match(document):
        return {}
    # It is slow to load, and most apps never need it.
    from graphql import GraphQLError, OperationDefinitionNode, OperationType, parse

    try:
        definitions = parse(document, no_location=True).definitions
    except (GraphQLError, RecursionError):
        return {}
    return {
        one.name.value if one.name else None: one.operation is OperationType.MUTATION
        for one in definitions
        if isinstance(one, OperationDefinitionNode)
    }


def _persisted_id(entry: dict[str, Any]) -> Any:
    extensions = entry.get("extensions")
    persisted = extensions.get("persistedQuery") if isinstance(extensions, dict) else None
    if isinstance(persisted, dict):
        return persisted.get("sha256Hash")
    # An app's own records have such ids too, but no variables beside them.
    if entry.get("query") or not entry.keys() & {"variables", "operationName"}:
        return None
    return next((entry[key] for key in _DOCUMENT_IDS if entry.get(key)), None)


def _part(entry: Any, files: dict[str, Any]) -> Part | None:
    if not isinstance(entry, dict) or entry.keys() - _FIELDS:
        return None
    document, chosen = entry.get("query"), entry.get("operationName") or None
    operations = _operations(document) if isinstance(document, str) else {}
    if not isinstance(chosen, str | None) or not (operations or _persisted_id(entry)):
        return None
    # Without the text there is no telling, and a write must not be taken for a read.
    writes = operations.get(chosen, any(operations.values())) if operations else True
    # The hash of the text is what Apollo sends in its place, so both forms of a persisted query agree.
    name = _persisted_id(entry) or sha256(str(document).encode(errors="replace")).hexdigest()
    ids = [entry.get(key) for key in _DOCUMENT_IDS]
    return Part(f"{chosen or ''} {name}", [entry.get("variables") or {}, ids, files], writes)


def _call(sent: Sent) -> Call | None:
    if sent.method not in ("GET", "POST"):
        return None
    files: dict[str, Any] = {}
    value, parameters = sent.json, frozenset[str]()
    if sent.content_type == "application/graphql" and value is MISSING:
        value = {"query": sent.text}
    elif sent.boundary and 'name="operations"' in sent.text:
        files = forms.as_content(forms.fields_of(sent))
        value = parse_json(str(files.pop("operations", "")))
    elif sent.method == "GET":
        value = {key: text if key == "query" else json_or_text(text) for key, text in sent.query if key in _FIELDS}
        parameters = _FIELDS
    entries = value if isinstance(value, list) else [value]
    parts = []
    for entry in entries:
        if (part := _part(entry, files)) is None:
            return None
        parts.append(part)
    views = (*views_of_batch(entries), *(entry["variables"] for entry in entries if entry.get("variables")))
    return Call(tuple(parts), views, parameters=parameters) if parts else None


def _reply(received: Received, call: Call | None) -> Reply | None:
    results = received.json if isinstance(received.json, list) else [received.json]
    if call is None or received.json is MISSING or len(results) != len(call.parts):
        return None
    # A query that shares a batch with a mutation is still only a read.
    judged = [result for result, part in zip(results, call.parts, strict=True) if part.writes] or results
    failures = tuple(failure for result in judged for failure in in_document(result))
    missed = len(failures) == len(judged) and all(_HASH_MISS.search(str(failure.fields)) for failure in failures)
    data = [result.get("data") for result in judged if isinstance(result, dict) and any(p.writes for p in call.parts)]
    for name, payload in (field for one in data if isinstance(one, dict) for field in one.items()):
        came_to_nothing = (payload is None or payload is False) and _CHANGES_A_RECORD.match(name) and not failures
        failures += (Failure({name: payload}, suspected=True),) if came_to_nothing else in_payload(payload)
    return Reply(views_of_batch(results), failures, handshake=missed)


READER = Reader(_call, _reply)
