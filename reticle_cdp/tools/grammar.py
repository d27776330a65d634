"""How to write a query, a predicate and an action's arguments, in as few tokens as will do."""

from typing import get_args

from msgspec import inspect, structs

from ..actions.core.registry import Gesture, args_grammar
from ..model.page.query import Query
from ..predicates import KINDS
from .operation import Operation

QUERY = (
    "A query is any of {role,name,text,label,placeholder,testid,alt,component,css,scope,nth}; "
    "name, label and placeholder match whole, text is a substring, and scope is CSS, a ref or a query: "
    "{role:'button',name:'Edit',scope:{role:'row',text:'Fig'}}."
)

ACTION_ARGS = (
    f"args: {args_grammar()}; any: dialog:'accept' (else confirm() is dismissed), promptText, "
    "confirmDangerous:true (needed for delete, pay and the like). select opens any combobox and picks by label; "
    "fill also sets editors and date fields."
)

_COMMON_KINDS = "; ".join(f"{kind.__struct_config__.tag} {kind.grammar}" for kind in KINDS if kind.grammar)
PREDICATE = (
    f"A predicate is {{kind,...}}: {_COMMON_KINDS}; "
    "allOf|anyOf {predicates}; not {predicate}. Add transient:true for a brief toast or spinner. "
    "reticle_tools {names} has more kinds. Example: "
    '{"kind":"allOf","predicates":[{"kind":"net","method":"POST","urlContains":"/api/save","count":1},'
    '{"kind":"text","contains":"Saved"}]}'
)

MATCHERS = (
    'equals, count and the values of a ...Matches object take a literal, "*" (exists), or an object of '
    "$gt $gte $lt $lte $contains $length. Keys of a ...Matches object, and paths, are dotted."
)


def takes_predicate(operation: Operation) -> bool:
    fields = structs.fields(operation.args)
    return any(field.name == "steps" or KINDS[0] in get_args(field.type) for field in fields)


def takes_gesture(operation: Operation) -> bool:
    return issubclass(operation.args, Gesture) or "steps" in operation.args.__struct_encode_fields__


def takes_query(operation: Operation) -> bool:
    return issubclass(operation.args, Query) or takes_gesture(operation) or takes_predicate(operation)


def needed_by(operation: Operation) -> list[str]:
    """The parts of the grammar without which the operation cannot be called."""
    parts = (QUERY, takes_query), (ACTION_ARGS, takes_gesture), (PREDICATE, takes_predicate)
    return [part for part, takes in parts if takes(operation)]


def predicate_kinds() -> dict[str, str]:
    return {str(kind.__struct_config__.tag): _fields(inspect.type_info(kind)) for kind in KINDS}


def _fields(shape: inspect.Type) -> str:
    assert isinstance(shape, inspect.StructType)
    return ", ".join(field.encode_name + ("" if field.required else "?") + _choices(field) for field in shape.fields)


def _choices(field: inspect.Field) -> str:
    options = field.type.types if isinstance(field.type, inspect.UnionType) else (field.type,)
    if isinstance(options[0], inspect.LiteralType):
        return f" ({'|'.join(map(str, options[0].values))})"
    if field.name in ("query", "predicate", "scope"):
        return ""
    structs = [option for option in options if isinstance(option, inspect.StructType)]
    return " |".join(f" {{{f'{one.tag_field}: {one.tag}, ' if one.tag else ''}{_fields(one)}}}" for one in structs)
