"""docs/tools.md: the registry, as Markdown."""

import json
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import NODEFAULT, inspect

from reticle_cdp.claims.claim import Claim
from reticle_cdp.dispatch.openapi import READS
from reticle_cdp.model.errors import Code, ReticleError
from reticle_cdp.model.page.query import Query
from reticle_cdp.predicates import KINDS
from reticle_cdp.tools import grammar
from reticle_cdp.tools.discovery import spelling
from reticle_cdp.tools.operation import PREFIX, Operation
from reticle_cdp.tools.registry import Entry, registry

OPENING = """\
# Tool and HTTP reference

<!-- Generated from the registry by `python -m protocol.generate`. Change the source, not this page. -->

Call a tool over MCP, with `POST /tools/{name}`, with `reticle-cdp call NAME JSON` or with `reticle_cdp.Client`.
Exact types and limits are in [protocol/](../protocol/README.md).

- `x?` is optional and `x=v` has a default. `[…]` is a list, and `{…}` an object that is not spelt out here.
- A tool that works on a tab also takes `sessionId`, which one session makes unnecessary.
- A tool that **drives** locks its tab and stops while a person has paused the agent. The others only read.
- Any result may also carry `warning`, `buffer`, `control`, `revised`, `truncated` and `cost`."""
# These have a section, or a schema, of their own.
NAMED_SHAPES = ("Query", "Flow", "Run")


def _options(shape: inspect.Type) -> list[inspect.Type]:
    if isinstance(shape, inspect.Metadata):
        return _options(shape.type)
    if isinstance(shape, inspect.UnionType):
        return [option for member in shape.types for option in _options(member)]
    return [] if isinstance(shape, inspect.NoneType) else [shape]


def _shape(shape: inspect.Type, depth: int, choices: bool) -> str:
    """What is worth saying of a type after its field's name: nothing, for a scalar."""
    first, *_ = options = _options(shape)
    if isinstance(first, inspect.ListType | inspect.VarTupleType) and len(options) == 1:
        return f"[{_shape(first.item_type, depth, choices) or '…'}]"
    if isinstance(first, inspect.StructType):
        if issubclass(first.cls, Claim):
            return "predicate"
        if first.cls.__name__ in NAMED_SHAPES:
            return first.cls.__name__.lower()
        return "|".join(_nested(option, depth, choices) for option in options)
    if choices and isinstance(first, inspect.LiteralType | inspect.EnumType):
        values: Iterable[Any] = first.values if isinstance(first, inspect.LiteralType) else first.cls
        return "|".join(map(str, values))
    return ""


def _nested(shape: inspect.Type, depth: int, choices: bool) -> str:
    if not depth or not isinstance(shape, inspect.StructType):
        return "{…}"
    tag = [f"{shape.tag_field}: {shape.tag}"] if shape.tag else []
    return "{" + ", ".join(tag + [_field(field, depth - 1, choices) for field in shape.fields]) + "}"


def _field(field: inspect.Field, depth: int, choices: bool) -> str:
    default: Any = field.default
    has_default = (
        choices and default is not NODEFAULT and default is not False and isinstance(default, str | int | float)
    )
    mark = "" if field.required else f"={json.dumps(default).strip(chr(34))}" if has_default else "?"
    shape = _shape(field.type, depth, choices)
    return field.encode_name + mark + (f": {shape}" if shape not in ("", field.encode_name) else "")


def _fields(struct: Any, *, choices: bool) -> str:
    shape = inspect.type_info(struct)
    assert isinstance(shape, inspect.StructType)
    is_query = issubclass(struct, Query)
    own = [field for field in shape.fields if not (is_query and field.name in Query.__struct_fields__)]
    return ", ".join(["the fields of a query"] * is_query + [f"`{_field(field, 1, choices)}`" for field in own])


def _table(head: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [head, ("---",) * len(head), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def _prose(text: str) -> str:
    """The grammar that a description repeats for a model has its own section here."""
    for part in (grammar.PREDICATE, grammar.ACTION_ARGS, grammar.QUERY):
        text = text.replace(part, "")
    return text.strip().replace("<", "\\<")


def _operation(operation: Operation, alone: bool) -> str:
    selector = f"`action: {operation.action}`" if operation.action else f"With `{operation.selected_by}`"
    heading = "" if alone or not (operation.action or operation.selected_by) else f"**{selector}**"
    default = " (default)" if heading and operation.default else ""
    return "\n".join(
        [
            f"{heading}{default}{'. ' * bool(heading)}{_prose(operation.summary)}{' *Drives.*' * operation.drives}",
            "",
            f"- Takes {_fields(operation.args, choices=True) or 'nothing'}",
            f"- Gives {_fields(operation.result, choices=False) or 'the result of that tool'}",
        ]
    )


def _tools(title: str, opening: str, entries: list[Entry]) -> Iterator[str]:
    yield f"## {title}"
    yield opening
    yield ", ".join(f"[{entry.name.removeprefix(PREFIX)}](#{entry.name})" for entry in entries)
    for entry in entries:
        yield f"### {entry.name}"
        yield from (_operation(operation, len(entry.operations) == 1) for operation in entry.operations)


def _meaning(kind: type[Claim]) -> str:
    """The first line of its module's docstring."""
    combined = {"allOf": "Every part holds.", "anyOf": "A part holds.", "not": "The part does not hold."}
    return combined.get(kind.__struct_config__.tag) or (sys.modules[kind.__module__].__doc__ or "").partition("\n")[0]


def _grammar() -> Iterator[str]:
    yield "## Queries, action arguments and predicates"
    yield grammar.QUERY
    yield f"An action's {grammar.ACTION_ARGS}".replace("|", " or ")
    kinds = [(f"`{kind.__struct_config__.tag}`", _meaning(kind), _fields(kind, choices=True)) for kind in KINDS]
    yield _table(("Predicate `kind`", "Holds when", "Fields"), kinds)
    yield grammar.MATCHERS.replace('"*"', '`"*"`').replace("$gt", "`$gt", 1).replace("$length", "$length`")


def _names() -> Iterator[str]:
    yield "## Retired names"
    yield "Each still runs, and its result adds `replacedBy`."
    retired = sorted(registry().retired.items())
    yield _table(("Name", "Now"), [(f"`{name}`", f"`{spelling(entry.operations[0])}`") for name, entry in retired])
    thirty = [entry.name.removeprefix(PREFIX) for entry in registry().advertised(thirty=True)]
    yield f"`RETICLE_ADVERTISE_ALL_TOOLS=1` advertises these {len(thirty)} instead of the ten: {', '.join(thirty)}."


def _http() -> Iterator[str]:
    yield "## HTTP"
    yield (
        "The daemon listens on loopback, and refuses a foreign `Host` or `Origin`. Send the token in `x-reticle-token` "
        "or as a bearer, and a body as `application/json`. `x-reticle-client` gives a caller its own current session."
    )
    routes = [(f"`GET {path}`", summary) for path, summary in READS.items()]
    routes.append(("`POST /tools/{name}`", "Takes the tool's arguments. It answers 200 whatever the verdict."))
    for path, operation in registry().routes.items():
        takes, gives = _fields(operation.args, choices=True), _fields(operation.result, choices=False)
        routes.append((f"`POST {path}`", f"{_prose(operation.summary)} Takes {takes}. Gives {gives}."))
    yield _table(("Route", "What it does"), routes)
    yield "A refusal is `{error, code, recovery}`. Over MCP the same JSON is the text of an `isError` result."
    codes = defaultdict(list)
    for code in Code:
        codes[ReticleError(code, "", "").status].append(f"`{code}`")
    yield _table(("Status", "Codes"), [(str(status), ", ".join(codes[status])) for status in sorted(codes)])


def reference() -> str:
    ten = sorted(registry().advertised(thirty=False), key=lambda entry: entry.name)
    others = [entry for entry in registry().tools.values() if entry not in ten]
    blocks = [
        OPENING,
        *_tools("The ten advertised tools", "An MCP host lists these.", ten),
        *_tools("The other tools", "Over MCP, reach these with `reticle_run {tool, args}`.", others),
        *_grammar(),
        *_names(),
        *_http(),
    ]
    return "\n\n".join(blocks) + "\n"
