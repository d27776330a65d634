"""One thing that a caller can ask for. `registry` gathers them from the modules of this package."""

from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import KW_ONLY, dataclass
from enum import Enum, auto
from typing import Any, TypeVar, get_type_hints

from msgspec import Struct

from ..engine.call import Call
from ..model.wire import Wire

Handler = Callable[[Call, Any], Awaitable[Any]]
H = TypeVar("H", bound=Handler)

PREFIX = "reticle_"
USUAL_LIMIT = 30
"""How many records a list holds. A caller who gives a higher limit has raised the result's budget too."""


class Needs(Enum):
    PAGE = auto()
    """A session whose page can be read: `call.tab`."""
    TAB = auto()
    """A session, even one that has crashed or left the app."""
    MAYBE_TAB = auto()
    """`call.session`, if one is named or implied."""
    NOTHING = auto()


@dataclass(eq=False)
class Operation:
    """Decorate a handler with one to declare it."""

    tool: str
    """Without the prefix."""
    action: str | None = None
    """The value of `action` that selects it, where its tool has several operations."""
    _: KW_ONLY
    summary: str = ""
    """What callers are told. Unless given, it is the handler's docstring."""
    handler: Handler | None = None
    """None for `reticle_run`, which the dispatch unwraps, so that the named tool is masked and decorated as itself."""
    args: type[Wire] = Wire
    result: type[Struct] = Struct
    """Unless given, these two are read from the handler's annotations."""
    drives: bool
    """A drive locks its tab, wakes it, and stops at a pause. A read does none of that."""
    needs: Needs = Needs.NOTHING
    selected_by: str | None = None
    """The argument whose presence selects it, in place of an `action`."""
    default: bool = False
    retired: str | None = None
    """The name of its own that it had before tools were merged. That name still runs."""
    among_thirty: bool = False
    """The thirty-tool surface advertises it by itself, under its retired name if it has one."""
    costed: bool = False
    """Its result says what it cost."""
    bounded: bool = True
    """Its result is cut to 20 KB unless the caller gives a limit."""
    route: str | None = None
    """It is this HTTP route, with no time limit, rather than a tool."""

    def __call__(self, handler: H) -> H:
        _, args, self.result = get_type_hints(handler).values()
        self.handler, self.args = handler, args if self.args is Wire else self.args
        self.summary = self.summary or " ".join((handler.__doc__ or "").split())
        DECLARED[handler.__module__].append(self)
        return handler


DECLARED: defaultdict[str, list[Operation]] = defaultdict(list)
"""By the name of the module that declares them."""


@dataclass(frozen=True)
class Tool:
    """How a tool is described. Needed for each of the ten, and for any other that has several operations."""

    name: str
    description: str
    among_ten: bool = False
    among_thirty: bool = False


class NoArguments(Wire):
    pass
