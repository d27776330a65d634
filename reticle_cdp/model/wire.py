"""The base of every struct that crosses the wire, and the strict decoder for arguments."""

from functools import cache
from typing import Annotated, Any, ClassVar, TypeVar

import msgspec
from msgspec import Meta, Struct, inspect

from .errors import bad_arguments

Json = dict[str, Any]
Milliseconds = Annotated[int, Meta(ge=0, le=86_400_000)]
T = TypeVar("T")

MAX_NESTING = 32
# By id, since shapes cannot be hashed; `_shape` keeps them all alive.
_known_options: dict[int, list[inspect.Type]] = {}
_known_fields: dict[int, dict[str, inspect.Field]] = {}


class Wire(Struct, rename="camel", omit_defaults=True, forbid_unknown_fields=True):
    """A field with a default is left out of the JSON while it holds that default."""

    aliases: ClassVar[dict[str, str]] = {}

    @classmethod
    def rewrite(cls, raw: Json) -> Json:
        """Turn another accepted spelling of the whole object into the usual one."""
        return raw


class Open(Struct, rename="camel", omit_defaults=True):
    """Part of a file that people, and later releases, may add fields to."""


def decode(raw: Any, into: type[T], where: str = "arguments") -> T:
    """Decode strictly: aliases apply, JSON sent as a string is read, and unknown fields are refused by name."""
    check_nesting(raw)
    annotation: Any = into
    try:
        return msgspec.convert(_normalise(raw, _shape(annotation), where), into)
    except msgspec.ValidationError as error:
        raise bad_arguments(f"Invalid {where}: {error}.") from None


def check_nesting(raw: Any) -> None:
    level = [raw]
    for _ in range(MAX_NESTING + 1):
        containers = [
            item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list)
        ]
        if not containers:
            return
        level = [child for container in containers for child in container]
    raise bad_arguments(f"The JSON nests more than {MAX_NESTING} levels deep.", "Flatten it.")


@cache
def _shape(annotation: Any) -> inspect.Type:
    return inspect.type_info(annotation)


def _options(shape: inspect.Type) -> list[inspect.Type]:
    if id(shape) not in _known_options:
        members = (shape.type,) if isinstance(shape, inspect.Metadata) else getattr(shape, "types", None)
        _known_options[id(shape)] = (
            [option for member in members for option in _options(member)] if members else [shape]
        )
    return _known_options[id(shape)]


def _normalise(value: Any, shape: inspect.Type, where: str, depth: int = 0) -> Any:
    may_be_json = isinstance(value, str) and value.lstrip().startswith(("{", "["))
    if isinstance(value, float) and value.is_integer():
        kinds = {type(option) for option in _options(shape)}
        return int(value) if inspect.IntType in kinds and inspect.FloatType not in kinds else value
    if not may_be_json and not isinstance(value, dict | list):
        return value
    if depth > MAX_NESTING:
        raise bad_arguments(f"The JSON nests more than {MAX_NESTING} levels deep.", "Flatten it.")
    options = _options(shape)
    if isinstance(value, str):
        # Where a text or an object will do, as for a scope, the text is CSS or a ref, and never opens with a brace.
        is_object = value.lstrip().startswith("{") and any(isinstance(o, inspect.StructType) for o in options)
        if not is_object and any(isinstance(o, inspect.StrType | inspect.AnyType) for o in options):
            return value
        value = _parse(value, where)
    if isinstance(value, list):
        lists = [o for o in options if type(o) is inspect.ListType]
        if not lists:
            return value
        return [_normalise(item, lists[0].item_type, f"{where}[{n}]", depth + 1) for n, item in enumerate(value)]
    structs = [o for o in options if type(o) is inspect.StructType]
    if not structs:
        return value
    if (tag_field := structs[0].tag_field) and tag_field not in value:  # Reticle also spells the tag `type`.
        value = {tag_field if key == "type" else key: item for key, item in value.items()}
    return _normalise_struct(value, _pick(structs, value, where), where, depth)


def _parse(text: str, where: str) -> Any:
    try:
        value = msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        raise bad_arguments(f"`{where}` is not valid JSON: {error}.") from None
    check_nesting(value)
    return value


def _pick(structs: list[inspect.StructType], value: Json, where: str) -> inspect.StructType:
    tag_field = structs[0].tag_field
    if tag_field is None:
        return structs[0]
    for struct in structs:
        if struct.tag == value.get(tag_field):
            return struct
    valid = ", ".join(str(struct.tag) for struct in structs)
    raise bad_arguments(f"`{where}.{tag_field}` is {value.get(tag_field)!r:.60}; it must be one of: {valid}.")


def _normalise_struct(value: Json, struct: inspect.StructType, where: str, depth: int) -> Json:
    if not issubclass(struct.cls, Wire):
        return value
    if (fields := _known_fields.get(id(struct))) is None:
        fields = _known_fields[id(struct)] = {field.encode_name: field for field in struct.fields}
    normal: Json = {}
    for key, item in struct.cls.rewrite(value).items():
        name = struct.cls.aliases.get(key, key)
        if name in normal:
            raise bad_arguments(f"`{name}` is given twice in {where}, once by an alias.")
        if name == struct.tag_field:
            normal[name] = item
        elif name not in fields:
            raise bad_arguments(f"Unknown field `{key:.60}` in {where}. Valid: {', '.join(fields) or 'none'}.")
        # Models send null for an argument that they mean to leave out; only `equals` and its like can mean null.
        elif item is not None or any(isinstance(o, inspect.AnyType) for o in _options(fields[name].type)):
            normal[name] = _normalise(item, fields[name].type, f"{where}.{name}", depth + 1)
    return normal
