"""The arguments of the calls that the engine itself makes or follows. Their tools take these same structs."""

from typing import Annotated, Any, ClassVar

from msgspec import Meta, field

from ..actions.core.registry import Gesture
from ..model.faults import Faults
from ..model.proof.events import Cursor
from ..model.wire import Milliseconds, Wire
from ..predicates import Predicate
from ..workspace.formats.flow import Destination
from ..workspace.formats.runs import Agent, Profile, Project, Trigger

Name = Annotated[str, Meta(max_length=1000)]
Names = Annotated[list[str], Meta(max_length=5000)]


class ActArgs(Gesture, kw_only=True):
    refuse_when_throttled: bool = False
    timeout_ms: Milliseconds = field(default=4000, name="timeout_ms")


class ActAndWaitArgs(ActArgs, kw_only=True):
    aliases: ClassVar[dict[str, str]] = {"predicate": "until"}

    until: Predicate | None = None
    intent: Annotated[str, Meta(max_length=1000)] | None = None
    durable: bool = False
    faults: Faults = False


class NowArgs(Wire):
    aliases: ClassVar[dict[str, str]] = {"until": "predicate"}

    predicate: Predicate
    since: Cursor | None = None
    timeout_ms: Milliseconds = field(default=0, name="timeout_ms")


class WaitArgs(NowArgs):
    timeout_ms: Milliseconds = field(default=4000, name="timeout_ms")


class NavigateArgs(Destination):
    url: Annotated[str, Meta(max_length=8000)] | None = None
    timeout_ms: Milliseconds = field(default=10_000, name="timeout_ms")


class Navigated(Wire):
    ok: bool
    confirmed: bool
    """The page finished loading."""
    url: str
    status: int | None
    session_id: str
    landed_on: str | None = None


class FlowArgs(Wire):
    aliases: ClassVar[dict[str, str]] = {"flow": "flowName"}

    flow_name: Name


class VerifyBody(Wire):
    names: Names | None = None
    project: Project = field(default_factory=Project)
    agent: Agent = "unknown"
    trigger: Trigger = field(default_factory=Trigger)
    profile: Profile = Profile.PROD_PREVIEW
    flows: Annotated[list[dict[str, Any]], Meta(max_length=1000)] | None = None
    confirm_dangerous: bool = False
    faults: Faults = False


StepArgs = ActAndWaitArgs | WaitArgs | NavigateArgs
"""What one step of a sequence, a replay or a crawl can be."""
