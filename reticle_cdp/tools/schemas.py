"""Flat JSON Schemas for the advertised tools. They cost tokens on every turn, so they say only what is needed."""

from typing import Any

from msgspec import NODEFAULT, inspect

from ..claims.claim import Claim
from ..model.page.query import Query
from ..model.wire import Json
from .operation import Needs
from .registry import Entry

_SCALARS = {
    inspect.StrType: "string",
    inspect.IntType: "integer",
    inspect.FloatType: "number",
    inspect.BoolType: "boolean",
}
_READING = frozenset({"look", "observe", "assert", "tools", "capabilities", "context"})


def listing(entry: Entry, *, full: bool) -> Json:
    """A tool as MCP lists it."""
    schema = input_schema(entry, full=full)
    return {"name": entry.name, "description": entry.description, "inputSchema": schema, "annotations": _hints(entry)}


def _hints(entry: Entry) -> Json:
    """Only allowed origins can be reached, and a destructive control is refused without `confirmDangerous`."""
    if all(operation.tool in _READING and not operation.drives for operation in entry.operations):
        return {"readOnlyHint": True, "openWorldHint": False}
    return {"readOnlyHint": False, "destructiveHint": False, "openWorldHint": False}


def input_schema(entry: Entry, *, full: bool = False) -> Json:
    """With `full`, nested objects and defaults are spelt out too. Queries and predicates are left to the grammar."""
    properties: Json = {}
    actions = [operation.action for operation in entry.operations if operation.action and not entry.retired]
    if actions:
        properties["action"] = _choice(actions)
    required: list[set[str]] = []
    for operation in entry.operations:
        shape = inspect.type_info(operation.args)
        assert isinstance(shape, inspect.StructType)
        described = _object(shape, full)
        for name, schema in described["properties"].items():
            properties[name] = schema | properties.get(name, {})
        required.append(set(described.get("required", ())))
    if any(operation.needs is not Needs.NOTHING for operation in entry.operations):
        properties["sessionId"] = {"type": "string"}
    always = sorted(set.intersection(*required))
    if actions and not any(operation.default for operation in entry.operations):
        always.append("action")
    return {"type": "object", "properties": properties} | ({"required": always} if always else {})


def _object(shape: inspect.StructType, full: bool) -> Json:
    properties = {}
    for field in shape.fields:
        default: Any = field.default
        told = full and default is not NODEFAULT and isinstance(default, str | int | float) and default is not False
        properties[field.encode_name] = _schema(field.type, full) | ({"default": default} if told else {})
    required = [field.encode_name for field in shape.fields if field.required]
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


def _schema(shape: inspect.Type, full: bool) -> Json:
    if isinstance(shape, inspect.Metadata):
        return _schema(shape.type, full) | (shape.extra_json_schema or {})
    if isinstance(shape, inspect.UnionType):
        options = [_schema(option, full) for option in shape.types if not isinstance(option, inspect.NoneType)]
        # Some clients refuse a node with no type, or with several. The others are still accepted.
        others = dict.fromkeys(option["type"] for option in options if option["type"] != options[0]["type"])
        return options[0] | ({"description": f"or {', '.join(others)}"} if others and full else {})
    if isinstance(shape, inspect.EnumType):
        return _choice([member.value for member in shape.cls])
    if isinstance(shape, inspect.LiteralType):
        return _choice(list(shape.values))
    if isinstance(shape, inspect.ListType):
        return {"type": "array", "items": _schema(shape.item_type, full)}
    if isinstance(shape, inspect.StructType):
        return (
            _object(shape, full)
            if full and not issubclass(shape.cls, Claim) and shape.cls is not Query
            else {"type": "object"}
        )
    if isinstance(shape, inspect.DictType):
        return {"type": "object"}
    return (
        {"type": _SCALARS[type(shape)]} if type(shape) in _SCALARS else {"type": "object", "description": "or any JSON"}
    )


def _choice(values: list[Any]) -> Json:
    return {"type": "string" if isinstance(values[0], str) else "integer", "enum": values}
