"""The tools that describe and reach the others."""

from typing import Annotated, Any, get_args

from msgspec import Meta, Struct, inspect

from ..engine.call import Call
from ..model.predicates import Predicate
from ..model.wire import Json, Wire
from . import grammar
from .operation import PREFIX, Needs, Operation, Tool
from .registry import Entry, registry
from .schemas import input_schema


class ToolsArgs(Wire):
    names: Annotated[list[str], Meta(max_length=50)] | None = None


class Catalogue(Wire):
    tools: list[Json]
    retired: dict[str, str] | None = None
    grammar: Json | None = None


class RunArgs(Wire):
    tool: str
    args: dict[str, Any] | None = None


class Forwarded(Struct):
    """The result of the tool that was named."""


async def list_tools(call: Call, args: ToolsArgs) -> Catalogue:
    if args.names:
        entries = [registry().find(name) for name in dict.fromkeys(args.names)]
        takes_claims = any(_takes_predicate(operation) for entry in entries for operation in entry.operations)
        return Catalogue(
            list(map(describe, entries)), grammar=full_grammar() if takes_claims else {"query": grammar.QUERY}
        )
    tools = [
        {"name": entry.name, "summary": entry.description.partition(". ")[0].rstrip(".")}
        for entry in registry().tools.values()
    ]
    retired = {name: spelling(entry.operations[0]) for name, entry in registry().retired.items()}
    return Catalogue(tools, retired)


def spelling(operation: Operation) -> str:
    selector = f"action: {operation.action}" if operation.action else operation.selected_by
    return PREFIX + operation.tool + (f" {{{selector}}}" if selector else "")


def describe(entry: Entry) -> Json:
    described: Json = {
        "name": entry.name,
        "description": entry.description,
        "inputSchema": input_schema(entry, full=True),
    }
    if len(entry.operations) > 1:
        described["operations"] = [
            {"call": spelling(op), "summary": op.summary, "arguments": list(op.args.__struct_encode_fields__)}
            for op in entry.operations
        ]
    return described


def full_grammar() -> Json:
    kinds = {kind.__struct_config__.tag: _fields(inspect.type_info(kind)) for kind in get_args(Predicate)}
    return {"query": grammar.QUERY, "actionArgs": grammar.ACTION_ARGS, "predicate": kinds, "matchers": grammar.MATCHERS}


def _takes_predicate(operation: Operation) -> bool:
    return bool({"until", "predicate", "steps", "success"} & set(operation.args.__struct_encode_fields__))


def _fields(shape: inspect.Type) -> str:
    assert isinstance(shape, inspect.StructType)
    return ", ".join(field.encode_name + ("" if field.required else "?") + _choices(field) for field in shape.fields)


def _choices(field: inspect.Field) -> str:
    options = field.type.types if isinstance(field.type, inspect.UnionType) else (field.type,)
    if isinstance(options[0], inspect.LiteralType):
        return f" ({'|'.join(map(str, options[0].values))})"
    if field.name in ("query", "predicate"):
        return ""
    structs = [option for option in options if isinstance(option, inspect.StructType)]
    return " |".join(f" {{{f'{one.tag_field}: {one.tag}, ' if one.tag else ''}{_fields(one)}}}" for one in structs)


async def forward(call: Call, args: RunArgs) -> Any:
    """The dispatch unwraps an outer `reticle_run` itself, so that the named tool is masked and decorated as itself."""
    return (await call.invoke(args.tool, args.args or {})).result


TOOLS = [
    Tool(
        "tools", "List every tool, or with names give their full arguments and the predicate grammar.", among_ten=True
    ),
    Tool(
        "run",
        "Call any tool that reticle_tools lists: screenshot, visual_diff, storage, network_mock, clock, viewport, "
        "record, flow_save, flow_replay, lease and more.",
        among_ten=True,
    ),
]
RUN = Operation(
    tool="run",
    summary=TOOLS[1].description,
    args=RunArgs,
    result=Forwarded,
    handler=forward,
    drives=False,
    needs=Needs.MAYBE_TAB,
    among_thirty=True,
)
OPERATIONS = [
    Operation(
        tool="tools",
        summary=TOOLS[0].description,
        args=ToolsArgs,
        result=Catalogue,
        handler=list_tools,
        drives=False,
        needs=Needs.NOTHING,
        among_thirty=True,
        bounded=False,
    ),
    RUN,
]
