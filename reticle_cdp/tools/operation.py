"""The unit of the surface. Each module of this package lists its own as `OPERATIONS`; see `registry`."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from msgspec import Struct

from ..engine.call import Call
from ..model.wire import Wire

PREFIX = "reticle_"
USUAL_LIMIT = 30
"""How many records a list holds. A caller who gives a higher limit has raised the result's budget too."""


class Needs(Enum):
    PAGE = auto()
    """A session whose page can be read: `call.tab`."""
    TAB = auto()
    """A session, even one that has crashed or wandered off."""
    MAYBE_TAB = auto()
    """`call.session`, if one is named or implied."""
    NOTHING = auto()


@dataclass(frozen=True, kw_only=True)
class Operation:
    tool: str
    """Without the prefix."""
    summary: str
    args: type[Wire]
    result: type[Struct]
    handler: Callable[[Call, Any], Awaitable[Any]] | None
    """None for `reticle_run`, which the dispatch unwraps, so that the named tool is masked and decorated as itself."""
    drives: bool
    """A drive locks its tab, wakes it, and stops at a pause. A read does none of that."""
    needs: Needs
    action: str | None = None
    """The value of `action` that selects it, where its tool has several operations."""
    selected_by: str | None = None
    """Or the argument whose presence selects it."""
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


@dataclass(frozen=True)
class Tool:
    """How a tool is described. Needed for each of the ten, and for any other that has several operations."""

    name: str
    description: str
    among_ten: bool = False
    among_thirty: bool = False


class NoArguments(Wire):
    pass
