"""The HTTP contract, generated from the registry's structs."""

from functools import cache
from typing import Any

import msgspec

from ..model.errors import ErrorBody
from ..model.version import VERSION
from ..model.wire import Json
from ..tools.operation import PREFIX, Operation
from ..tools.registry import registry

READS = {
    "/health": "Whether the daemon is up, and its version. It needs no token.",
    "/status": "Daemon, browser and session state.",
    "/tools": "The advertised tools, as MCP lists them.",
    "/openapi.json": "The OpenAPI document.",
}


def _json(schema: Json, description: str | None = None) -> Json:
    return {"content": {"application/json": {"schema": schema}}} | ({"description": description} if description else {})


def _request(operation: Operation, schema: Json) -> Json:
    """An operation's arguments, with the two that the dispatch reads for it."""
    properties, required = {**schema["properties"], "sessionId": {"type": "string"}}, list(schema["required"])
    if operation.action:
        properties["action"] = {"const": operation.action}
        required += [] if operation.default else ["action"]
    return {**schema, "title": operation.summary.partition(". ")[0], "properties": properties, "required": required}


def request_schemas() -> Json:
    """The JSON Schema of `{name, arguments}`, as MCP's `tools/call` takes it."""
    operations = registry().operations
    refs, definitions = msgspec.json.schema_components([operation.args for operation in operations])
    names = [ref["$ref"].rpartition("/")[2] for ref in refs]
    calls = [
        {
            "type": "object",
            "properties": {
                "name": {"const": PREFIX + operation.tool},
                "arguments": _request(operation, definitions[name]),
            },
            "required": ["name", "arguments"],
        }
        for operation, name in zip(operations, names, strict=True)
    ]
    return {"anyOf": calls, "$defs": {name: schema for name, schema in definitions.items() if name not in names}}


@cache
def openapi() -> Json:
    operations = [*registry().operations, *registry().routes.values()]
    structs: list[Any] = list(
        dict.fromkeys([ErrorBody, *(struct for op in operations for struct in (op.args, op.result))])
    )
    refs, components = msgspec.json.schema_components(structs, ref_template="#/components/schemas/{name}")
    ref = dict(zip(structs, refs, strict=True))
    refused = _json(ref[ErrorBody], "A refusal")
    for operation in operations:
        # The dispatch adds its own fields to any result.
        components[ref[operation.result]["$ref"].rpartition("/")[2]].pop("additionalProperties", None)

    def request(operation: Operation) -> Json:
        return _request(operation, components[ref[operation.args]["$ref"].rpartition("/")[2]])

    def post(summary: str, members: tuple[Operation, ...]) -> Json:
        halted = [{"type": "object", "title": "Not run: a person has paused or ended the session"}]
        results = [ref[op.result] for op in members] + (halted if any(op.drives for op in members) else [])
        return {
            "post": {
                "summary": summary,
                "requestBody": {"required": True, **_json({"anyOf": list(map(request, members))})},
                "responses": {"200": _json({"anyOf": results}, "The result, whatever the verdict"), "default": refused},
            }
        }

    paths: Json = {
        path: {
            "get": {"summary": summary, "responses": {"200": _json({"type": "object"}, summary), "default": refused}}
        }
        for path, summary in READS.items()
    }
    paths["/health"]["get"]["security"] = []
    paths |= {f"/tools/{entry.name}": post(entry.description, entry.operations) for entry in registry().tools.values()}
    paths |= {route: post(operation.summary, (operation,)) for route, operation in registry().routes.items()}
    schemes = {
        "token": {"type": "apiKey", "in": "header", "name": "x-reticle-token"},
        "bearer": {"type": "http", "scheme": "bearer"},
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "reticle-cdp", "version": VERSION},
        "security": [{name: []} for name in schemes],
        "paths": paths,
        "components": {"schemas": components, "securitySchemes": schemes},
    }
