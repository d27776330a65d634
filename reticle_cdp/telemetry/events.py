"""One struct for each kind of event. Its name is the kind, and its fields are all that the event can carry."""

import re
from collections.abc import Callable
from typing import Literal

import msgspec
from msgspec import Struct

from ..model.daemon.editors import Editor
from ..model.daemon.shims import Outage
from ..model.errors import Code
from ..model.proof.evidence import Coverage
from ..model.proof.verdicts import Reason, Tier, Verified
from ..model.wire import Json
from .vocabulary import Brand, CrashOrigin, FeedbackKind, Library, Platform


def block(name: str) -> Callable[[str], str]:
    """Flatten a block: its `unclean_loss` is sent as `<block>_uncleanLoss`."""
    return lambda field: f"{name}_{re.sub('_(.)', lambda letter: letter[1].upper(), field)}"


class Common(Struct, rename="camel", omit_defaults=True):
    version: str
    tz_offset_min: int
    session_id: str | None = None


class Event(Struct, omit_defaults=True, forbid_unknown_fields=True):
    @classmethod
    def name(cls) -> str:
        return re.sub("(?<=.)([A-Z])", r"_\1", cls.__name__).lower()


class ReticleInstalled(Event, rename=block("install")):
    """The first run on this machine with telemetry on."""

    platform: Platform
    python: str


class VersionChanged(Event, rename=block("versionChange")):
    """The version differs from the one that last ran."""

    previous: str
    current: str


class CliCommandRun(Event, rename=block("cli")):
    """Someone ran a command."""

    command: str
    flags: list[str]


class InitCompleted(Event, rename=block("init")):
    """`init` finished."""

    ok: bool
    added: list[Editor]
    present: list[Editor]
    failed: list[Editor]


class DaemonStarted(Event, rename=block("daemon")):
    """The daemon came up."""

    browser: Literal["named", "launched", "discovered"]
    by_shim: bool
    all_tools: bool
    platform: Platform


class ProjectProfiled(Event, rename=block("project")):
    """What kind of project the daemon started in."""

    stack: list[Library]
    flows: int
    runs: int
    baselines: int
    configured: bool
    size: int | None = None
    origin_hash: str | None = None


class McpClientConnected(Event, rename=block("client")):
    """A shim attached to the daemon."""

    attached: int
    ms_since_start: int


class AppInstrumented(Event, rename="camel"):
    """The daemon attached to its first tab."""

    initialized: bool
    agent_attached: bool
    ms_to_first_app: int


class VerificationCompleted(Event, rename=block("verification")):
    """A call answered with a verdict."""

    via: str
    verified: Verified
    passed: bool
    false_green_caught: bool
    browser: Literal["attached", "headless", "headed"]
    brand: Brand | None = None
    reason: Reason | None = None
    unclean_loss: Coverage | None = None


class BugFound(Event, rename=block("bug")):
    """One occurrence of a defect in the app."""

    kind: str
    repeat: bool
    via: str
    tier: Tier | None = None


class ToolTiming(Struct, rename="camel"):
    total_ms: float = 0
    max_ms: float = 0


class ErrorCount(Struct):
    tool: str
    code: Code
    count: int


class _Summary(Event, rename=block("session")):
    final: bool
    duration_ms: int
    tool_counts: dict[str, int]
    errors: list[ErrorCount]
    tool_timings: dict[str, ToolTiming] = {}
    tool_actions: dict[str, dict[str, int]] = {}
    tool_arguments: dict[str, dict[str, int]] = {}
    consecutive_repeats: dict[str, int] = {}
    steps: int = 0
    no_session_errors: int = 0
    abandoned_actions: int = 0
    app_connects: int = 0
    crashes: int = 0
    lost_events: int = 0


class SessionProgress(_Summary):
    """The work since the last summary, while the daemon lives."""


class DaemonStopped(_Summary):
    """The work since the last summary, at a clean exit."""


class RuntimeCrashed(Event, rename=block("crash")):
    """A failure of ours that nothing handled."""

    origin: CrashOrigin
    type: str
    frames: list[str]


class McpConnectionLost(Event, rename=block("outage")):
    """A shim lost its daemon."""

    stage: Literal["first", "budget_spent"]
    reason: Outage
    attempts: int


class FeedbackSubmitted(Event, rename=block("feedback")):
    """A person or an agent gave feedback."""

    source: Literal["person", "agent"]
    kind: FeedbackKind
    text: str


class Identified(Event, rename=block("identity")):
    """A person put a name to this machine's id."""

    who: str


EVENTS: dict[str, type[Event]] = {
    struct.name(): struct for struct in (*Event.__subclasses__(), *_Summary.__subclasses__()) if struct is not _Summary
}


def properties(event: Event, common: Common) -> Json:
    return {**msgspec.to_builtins(event), **msgspec.to_builtins(common)}


def json_schema() -> Json:
    """The JSON Schema of one event, as a line of the file or a member of a batch."""
    _, definitions = msgspec.json.schema_components([Common, *EVENTS.values()])
    common = definitions.pop(Common.__name__)

    def envelope(name: str, struct: type[Event]) -> Json:
        own = definitions[struct.__name__]
        own["properties"] |= common["properties"]
        own["required"] += common["required"]
        fields = {
            "event": {"const": name},
            "distinct_id": {"type": "string"},
            "timestamp": {"type": "string", "format": "date-time"},
            "properties": {"$ref": f"#/$defs/{struct.__name__}"},
        }
        return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}

    return {"title": "Telemetry event", "oneOf": [envelope(*entry) for entry in EVENTS.items()], "$defs": definitions}
