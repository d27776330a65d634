"""What a handler is given, and what the dispatch tells its observers."""

import asyncio
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from msgspec import Struct

from ..browser.browser import Browser
from ..browser.frame import Slots
from ..browser.tab import Tab
from ..capture.redact import Redactor
from ..model.daemon.settings import Caller, Settings
from ..model.errors import ReticleError
from ..model.wire import Json
from ..workspace.project import Workspace
from .clients import Clients

if TYPE_CHECKING:
    from .proving.proof import Proof


@dataclass
class Services:
    """What lasts as long as the daemon."""

    settings: Settings
    browser: Browser
    clients: Clients
    state: Slots = field(default_factory=Slots)

    @property
    def redactor(self) -> Redactor:
        return self.browser.redactor


@dataclass(frozen=True)
class Reply:
    result: Any
    proof: "Proof | None"


class Invoke(Protocol):
    async def __call__(self, outer: "Call", tool: str, args: Json, tab: Tab | None) -> Reply: ...


@dataclass
class Call:
    services: Services
    caller: Caller
    workspace: Workspace
    deadline: float
    """On the event loop's clock. Work stops between steps once it has passed."""
    dispatch: Invoke
    outer: "Call | None" = None
    session: Tab | None = None
    locked: frozenset[Tab] = frozenset()
    proof: "Proof | None" = None
    """The action or assert behind the result, if there was one."""
    shared: Slots = field(default_factory=Slots)
    """State that lasts as long as the outer call, and is the same for all its copies and inner calls."""

    @property
    def tab(self) -> Tab:
        """For an operation that requires a session, which the dispatch has then found."""
        assert self.session is not None
        return self.session

    @property
    def time_left(self) -> float:
        return self.deadline - asyncio.get_running_loop().time()

    def seconds(self, timeout_ms: float) -> float:
        return max(0, min(timeout_ms / 1000, self.time_left))

    async def invoke(self, tool: str, args: Json, tab: Tab | None = None) -> Reply:
        """Call an operation through the dispatch, in this call's session unless given another.

        The result is the handler's struct, unmasked. Raises `ReticleError`, or `Halted`.
        """
        return await self.dispatch(self, tool, args, tab or self.session)


class Halted(Exception):
    """A person has stopped the agent. `result` is what a drive answers instead of running."""

    def __init__(self, why: str, result: Json) -> None:
        super().__init__(why)
        self.why, self.result = why, result


@dataclass
class CallRecord:
    call: Call
    tool: str | None = None
    """Its name, as in `reticle_look`. None if the name asked for is no tool."""
    action: str | None = None
    drives: bool = False
    args: Struct | None = None
    """None if they were refused."""
    result: Any = None
    error: ReticleError | None = None
    crash: BaseException | None = None
    """The fault of our own behind an `internal` error."""
    halted: bool = False
    seconds: float = 0


class Observer:
    """A feature that follows every call, inner ones too, from the one place where all of them pass."""

    def __init__(self, services: Services) -> None:
        self.services = services

    async def start(self) -> None:
        """The daemon has started."""

    async def admit(self, record: CallRecord) -> None:
        """The call has its session and its lock, and is about to run. Raise `Halted` to stop it."""

    def called(self, record: CallRecord) -> None:
        """The call has ended, in whatever way. This must not wait, and what it raises is only logged."""

    async def decorate(self, record: CallRecord, result: Json) -> None:
        """Add to an outer call's result, before it is masked."""

    async def close(self) -> None:
        """The daemon is stopping; the browser is still attached."""
