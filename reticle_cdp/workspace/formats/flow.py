"""The flow file. Fields that we do not know are allowed, and left alone."""

import hashlib
import json
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from ...claims.claim import leaves
from ...model.wire import Milliseconds, Open, Wire
from ...predicates import Predicate
from .anchors import Anchor, QueryAnchor, RoleAnchor, SignalAnchor, Source, label_of, query_for

PLACEHOLDER = "<redacted: supply at replay>"
MOST_STEPS = 500
ACT, ASSERT, NAVIGATE = "reticle_act", "reticle_assert", "reticle_navigate"


class Destination(Wire):
    """The `args` of a step that navigates."""

    url: str | None = None
    reload: bool = False
    hard: bool = False
    history: Literal["back", "forward"] | None = None

    def __post_init__(self) -> None:
        if (self.url is not None or self.reload or self.hard) == bool(self.history):
            raise ValueError("give one of url, reload and history")


class Step(Open, kw_only=True):
    tool: str
    anchor: Anchor | None = None
    action: str | None = None
    args: dict[str, Any] = msgspec.field(default_factory=dict)
    expect: Predicate | None = None
    timeout_ms: Milliseconds | None = None
    durable: bool = False
    since_step: Annotated[int, Meta(ge=0)] | None = None
    """For an assert: the step from which events count, if not the last action."""
    source: Source | None = None

    def __post_init__(self) -> None:
        if isinstance(self.anchor, SignalAnchor) or self.tool == NAVIGATE:
            return
        if self.tool == ASSERT and self.expect is None:
            raise ValueError("an assert needs `expect`")
        if self.tool == ACT and self.action is None:
            raise ValueError("the step needs `action`")

    @property
    def acts(self) -> bool:
        return self.tool == ACT and not isinstance(self.anchor, SignalAnchor)


class Flow(Open, kw_only=True):
    version: Literal[1, 2, 3]
    name: str
    created_at: float | None = None
    start_path: str | None = None
    intent: str | None = None
    labels: list[str] = msgspec.field(default_factory=list)
    status: Literal["active", "quarantined", "draft"] = "active"
    steps: Annotated[list[Step], Meta(max_length=MOST_STEPS)]
    success: Predicate | None = None
    files: list[str] = msgspec.field(default_factory=list)
    """The project's files whose functions ran in its latest passing suite run."""
    may_run: list[str] = msgspec.field(default_factory=list)
    """Those that it loaded, if a step left the page and so lost its counts. They select it, but are not covered."""

    @property
    def claims(self) -> list[Predicate]:
        return [claim for claim in (*(step.expect for step in self.steps), self.success) if claim]

    @property
    def digest(self) -> str:
        """Changes with whatever a replay does or claims."""
        return hashlib.sha256(msgspec.json.encode([self.start_path, self.steps, self.success])).hexdigest()[:16]

    @property
    def version_needed(self) -> Literal[2, 3]:
        return max((leaf.flow_version for claim in self.claims for leaf in leaves(claim)), default=2)


def describe_anchor(anchor: Anchor) -> str:
    if isinstance(anchor, RoleAnchor):
        kind = anchor.role
    elif isinstance(anchor, QueryAnchor):
        kind = next(iter(msgspec.to_builtins(query_for(anchor))))
    else:
        kind = str(anchor.__struct_config__.tag)
    return f"{kind} {json.dumps(label_of(anchor)[:120], ensure_ascii=False)}"
