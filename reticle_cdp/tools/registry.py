"""The one list of operations. The ten tools, the thirty, retired names and the reference are views of it.

A module of this package, or of a folder in it, declares operations, and may define `TOOLS` and `OBSERVERS`.
"""

import difflib
import pkgutil
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from typing import Any

from msgspec.structs import FieldInfo, fields

from ..engine.arguments import StepArgs
from ..engine.call import Observer
from ..model.errors import Code, ReticleError, bad_arguments
from ..model.wire import Json
from . import grammar
from .operation import DECLARED, PREFIX, Needs, Operation, Tool

# Gemini CLI adds this to every schema for its own scheduling, and then passes it on.
ADDED_BY_CLIENTS = frozenset({"wait_for_previous"})


@dataclass(frozen=True)
class Entry:
    """A name that can be called, and the operations behind it."""

    name: str
    description: str
    operations: tuple[Operation, ...]
    retired: bool = False

    def select(self, args: Json) -> tuple[Operation, Json]:
        """The operation that the arguments ask for, and the rest of them."""
        args = {key: value for key, value in args.items() if key not in ADDED_BY_CLIENTS}
        given = {key: value for key, value in args.items() if value is not None and value != ""}
        operation = self._asked_for(given)
        own, rest = _fields(operation), {}
        for key, value in args.items():
            if key in own:
                kept = key in given or own[key].required
            else:
                # A flat schema offers every action's arguments, and some models fill them all in with their defaults.
                others = [_fields(other)[key].default for other in self.operations if key in _fields(other)]
                kept = key in given and value not in others and not (key == "action" and operation.action)
            if kept:
                rest[key] = value
        return operation, rest

    def _asked_for(self, given: Json) -> Operation:
        actions = {operation.action: operation for operation in self.operations if operation.action}
        default = next((operation for operation in self.operations if operation.default), None)
        if not actions or (self.retired and "action" not in given):
            chosen = [op for op in self.operations if op.selected_by in given]
            return chosen[0] if chosen else default or self.operations[0]
        if "action" not in given and default:
            # Only reads are chosen by their arguments, since a wrong guess then does no harm.
            reads = [op for op in self.operations if op.needs is Needs.PAGE and not op.drives]
            return max([default, *reads], key=lambda operation: _fit(operation, given))
        if not isinstance(action := given.get("action"), str) or action not in actions:
            raise bad_arguments(
                f"`action` of {self.name} is {action!r:.60}; it must be one of: {', '.join(map(str, actions))}."
            )
        return actions[action]


@cache
def _fields(operation: Operation) -> dict[str, FieldInfo]:
    return {field.encode_name: field for field in fields(operation.args)}


def _fit(operation: Operation, given: Json) -> int:
    """How many of its arguments are given a value of their own, less the required ones that are missing."""
    known = _fields(operation).items()
    return sum(given[name] != field.default if name in given else -field.required for name, field in known)


class Registry:
    def __init__(self, modules: list[Any]) -> None:
        def gathered(name: str) -> list[Any]:
            return [item for module in modules for item in getattr(module, name, ())]

        everything = [operation for module in modules for operation in DECLARED[module.__name__]]
        self.observers: list[type[Observer]] = gathered("OBSERVERS")
        self.routes = {operation.route: operation for operation in everything if operation.route}
        self.operations = sorted((op for op in everything if not op.route), key=lambda op: not op.default)
        self._described: dict[str, Tool] = {tool.name: tool for tool in gathered("TOOLS")}
        self.tools = {PREFIX + name: self._entry(name) for name in sorted({op.tool for op in self.operations})}
        self.retired = {
            PREFIX + op.retired: Entry(PREFIX + op.retired, op.summary, (op,), retired=True)
            for op in self.operations
            if op.retired
        }

    def _entry(self, name: str) -> Entry:
        operations = tuple(operation for operation in self.operations if operation.tool == name)
        described = self._described.get(name)
        return Entry(PREFIX + name, described.description if described else operations[0].summary, operations)

    def find(self, name: str) -> Entry:
        if entry := self.tools.get(name) or self.retired.get(name) or self.tools.get(PREFIX + name):
            return entry
        near = difflib.get_close_matches(name[:60], [*self.tools, *self.retired], n=1, cutoff=0.8)
        raise ReticleError(
            Code.UNKNOWN_TOOL,
            f"There is no tool {name!r:.60}." + "".join(f" Nearest: {one}." for one in near),
            "Call reticle_tools for the list.",
        )

    def taking(self, args: StepArgs) -> Operation:
        return next(operation for operation in self.operations if operation.args is type(args))

    def advertised(self, thirty: bool) -> list[Entry]:
        if not thirty:
            return [self.tools[PREFIX + tool.name] for tool in self._described.values() if tool.among_ten]
        apart = [op for op in self.operations if op.among_thirty]
        entries = [
            self.retired[PREFIX + op.retired] if op.retired else Entry(PREFIX + op.tool, op.summary, (op,))
            for op in apart
        ]
        for tool in self._described.values():
            if tool.among_thirty:
                rest = tuple(op for op in self.tools[PREFIX + tool.name].operations if op not in apart)
                entries.append(Entry(PREFIX + tool.name, " ".join(map(_usage, rest)), rest))
        return sorted(map(_with_grammar, entries), key=lambda entry: entry.name)


def _usage(operation: Operation) -> str:
    """A flat schema cannot say which arguments go with which action."""
    arguments = ",".join(operation.args.__struct_encode_fields__)
    heading = f"{operation.action} {{{arguments}}}" if arguments else operation.action
    return f"{heading}: {operation.summary}" if operation.action else operation.summary


def _with_grammar(entry: Entry) -> Entry:
    """A host may load one tool's description without the others', so each of the thirty stands alone."""
    parts = dict.fromkeys(part for operation in entry.operations for part in grammar.needed_by(operation))
    missing = [part for part in parts if part not in entry.description]
    return replace(entry, description=" ".join([entry.description, *missing]))


@cache
def registry() -> Registry:
    found = pkgutil.walk_packages(import_module(__package__).__path__, f"{__package__}.")
    names = sorted((module.name for module in found), key=lambda name: name.rpartition(".")[2])
    return Registry(list(map(import_module, names)))
