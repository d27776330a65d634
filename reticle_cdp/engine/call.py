"""What a handler is given, and what the dispatch tells its observers."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from msgspec import Struct

from ..browser.browser import Browser
from ..browser.frame import Slots
from ..browser.storage.seeding import Seed
from ..browser.tab import Tab
from ..capture.redact import Redactor
from ..model.daemon.settings import Caller, Settings
from ..model.errors import ReticleError
from ..model.proof.verdicts import Revision
from ..model.wire import Json
from ..workspace.project import Workspace
from .arguments import ActAndWaitArgs, NavigateArgs, Navigated, StepArgs, WaitArgs
from .clients import Clients
from .proving.proof import Proof

OUT_OF_TIME = "The call's time ran out"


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


@dataclass
class Call:
    services: Services
    caller: Caller
    workspace: Workspace
    deadline: float
    """On the event loop's clock. Work stops between steps once it has passed."""
    run_step: Callable[["Call", StepArgs], Awaitable["CallRecord"]]
    """The dispatch. A step is locked, paused, recorded and traced like any other call."""
    login: Seed | None = None
    """The cookies and storage that the caller wants each fresh context to start with."""
    outer: "Call | None" = None
    session: Tab | None = None
    locked: frozenset[Tab] = frozenset()
    proof: Proof | None = None
    """The action or assert behind the result, if there was one."""
    flow_status: str | None = None
    """How the replay, heal or suite behind the result ended, if there was one."""
    shared: Slots = field(default_factory=Slots)
    """State that lasts as long as the outer call, and is the same for all its copies and steps."""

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

    def implied_tab(self) -> Tab:
        """For an operation that can do without a session. Raises `ReticleError` if none is named or implied."""
        return self.session or self.services.clients.implied(self.caller.client)

    def app_url(self) -> str:
        """The session's URL, or with no session, the one given to `--drive`."""
        drive = self.services.settings.drive
        return drive if drive and self.session is None else self.implied_tab().url

    async def prove(self, args: ActAndWaitArgs | WaitArgs) -> Proof:
        """Act or assert, as a step in this call's session. Raises `ReticleError`, or `Halted`."""
        proof = (await self.run_step(self, args)).call.proof
        assert proof is not None
        return proof

    async def navigate(self, args: NavigateArgs) -> Navigated:
        """Navigate, as a step in this call's session. Raises `ReticleError`, or `Halted`."""
        navigated: Navigated = (await self.run_step(self, args)).result
        return navigated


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
    revisions: list[Revision] = field(default_factory=list)
    """Earlier passes that this result takes back. Set for an outer call, just before `decorate`."""


class Observer:
    """A feature that the dispatch tells of every call, steps included."""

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

    async def deliver(self, record: CallRecord) -> Json:
        """The last step of an outer call: fields that go out unmasked. A refusal carries only `control`."""
        return {}

    async def close(self) -> None:
        """The daemon is stopping; the browser is still attached."""
