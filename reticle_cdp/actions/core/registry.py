"""Finds the actions, and builds from them what the tools need."""

import pkgutil
from enum import StrEnum
from importlib import import_module
from typing import TYPE_CHECKING, Any

from msgspec import defstruct, field, structs

from ...model.page.actions import ActionArgs, ref_apart
from ...model.page.query import Query
from ...model.wire import Json, Wire
from .. import __name__ as _package
from .. import __path__ as _folder
from .base import ACTIONS as ACTIONS
from .base import Action

for _module in pkgutil.iter_modules(_folder):
    import_module(f"{_package}.{_module.name}")


def _own_arguments() -> list[tuple[str, Any, Any]]:
    """The fields that actions add to `ActionArgs`. They share one `args` object, so a name has one meaning."""
    known = {one.name: one for one in structs.fields(ActionArgs)}
    for action in ACTIONS.values():
        for one in structs.fields(action.args_type()):
            if one.required or known.setdefault(one.name, one) != one:
                raise TypeError(f"{action.name}: `{one.name}` needs a default, and must match other uses of that name")
    return [
        (name, one.type, field(default=one.default, default_factory=one.default_factory, name=one.encode_name))  # type: ignore[call-overload]
        for name, one in known.items()
        if name not in ActionArgs.__struct_fields__
    ]


if TYPE_CHECKING:  # A type checker cannot follow types that are built at run time.
    ActionName = str
    AllArgs = ActionArgs
else:
    ActionName = StrEnum("Action", {name: name for name in ACTIONS})
    AllArgs = defstruct("ActionArgs", _own_arguments(), bases=(ActionArgs,), module=__name__)


class Gesture(Wire, kw_only=True):
    """One action on one element, which is named by `ref` or `target`. `press` and `scroll` may name none."""

    action: ActionName
    ref: str | None = None
    target: Query | None = None
    args: AllArgs | None = None

    @classmethod
    def rewrite(cls, raw: Json) -> Json:
        return ref_apart(raw, "ref")

    @property
    def kind(self) -> type[Action]:
        return ACTIONS[self.action]


def args_grammar() -> str:
    """Each action's line in the tool grammar. Actions with the same line share it."""
    lines = dict.fromkeys(action.grammar for action in ACTIONS.values() if action.grammar)
    return "; ".join(f"{','.join(n for n, one in ACTIONS.items() if one.grammar == line)} {line}" for line in lines)
