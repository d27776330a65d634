"""The tools that describe and reach the others."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from ..engine.call import Call
from ..model.wire import Json, Wire
from . import grammar
from .operation import DECLARED, PREFIX, Needs, Operation, Tool
from .registry import Entry, registry
from .schemas import listing

_LIST = "List every tool, or with names give their full arguments and the predicate grammar."
_RUN = (
    "Call any tool that reticle_tools lists: screenshot, visual_diff, storage, network_mock, clock, viewport, "
    "record, flow_save, flow_replay, lease and more."
)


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


@Operation("tools", summary=_LIST, drives=False, among_thirty=True, bounded=False)
async def list_tools(call: Call, args: ToolsArgs) -> Catalogue:
    if args.names:
        entries = [registry().find(name) for name in dict.fromkeys(args.names)]
        operations = [operation for entry in entries for operation in entry.operations]
        return Catalogue(list(map(describe, entries)), grammar=_grammar_for(operations) or None)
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
    described = listing(entry, full=True)
    if len(entry.operations) > 1:
        described["operations"] = [
            {"call": spelling(op), "summary": op.summary, "arguments": list(op.args.__struct_encode_fields__)}
            for op in entry.operations
        ]
    return described


def _grammar_for(operations: list[Operation]) -> Json:
    told: Json = {}
    if any(map(grammar.takes_query, operations)):
        told["query"] = grammar.QUERY
    if any(map(grammar.takes_gesture, operations)):
        told["actionArgs"] = grammar.ACTION_ARGS
    if any(map(grammar.takes_predicate, operations)):
        told |= {"predicate": grammar.predicate_kinds(), "matchers": grammar.MATCHERS}
    return told


TOOLS = [Tool("tools", _LIST, among_ten=True), Tool("run", _RUN, among_ten=True)]
RUN = Operation(
    "run", summary=_RUN, args=RunArgs, result=Forwarded, drives=False, needs=Needs.MAYBE_TAB, among_thirty=True
)
DECLARED[__name__].append(RUN)
