"""The flow file. Fields that we do not know are allowed, and left alone."""

import hashlib
import json
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from ...claims.claim import leaves
from ...model.page.query import Query
from ...model.wire import Milliseconds, Open, Wire
from ...predicates import Predicate
from .anchors import Anchor, QueryAnchor, RoleAnchor, SignalAnchor, Source, anchor_for, label_of, query_for

PLACEHOLDER = "<redacted: supply at replay>"
UNIQUE = "{{unique}}"
MOST_STEPS = 500
MOST_ACTORS = 8
NAME_PATTERN = r"[A-Za-z0-9_-]{1,100}(?:/[A-Za-z0-9_-]{1,100}){0,7}"
FlowName = Annotated[str, Meta(pattern=rf"^{NAME_PATTERN}$")]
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


class Actor(Wire):
    """One of the people in a journey. What it leaves out is as the flow has it."""

    needs: FlowName | None = None
    start_path: str | None = None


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
    actor: str | None = None
    tab: Annotated[int, Meta(ge=1)] | None = None
    """Which of the popups that its actor has opened, in the order of their opening."""
    around: str | None = None
    """The text that stood around the control when it was recorded. With other text there, nothing is pressed."""
    drop_around: str | None = None
    """The same, for where a drag ends."""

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
    version: Literal[1, 2, 3, 4]
    name: str
    created_at: float | None = None
    start_path: str | None = None
    needs: FlowName | None = None
    actors: Annotated[dict[str, Actor], Meta(max_length=MOST_ACTORS)] = msgspec.field(default_factory=dict)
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
    def cast(self) -> dict[str | None, Actor]:
        """Those who have a step, and so a context. None plays the steps that name no actor."""
        names = [step.actor for step in self.steps] or [None]
        named = {name: Actor() if name is None else self.actors.get(name, Actor()) for name in names}
        return {name: Actor(one.needs or self.needs, one.start_path or self.start_path) for name, one in named.items()}

    @property
    def last_actor(self) -> str | None:
        """The one for whom `success` is judged, and whose state a flow that needs this one starts from."""
        return self.steps[-1].actor if self.steps else None

    @property
    def needed(self) -> list[str]:
        return list(dict.fromkeys(actor.needs for actor in self.cast.values() if actor.needs))

    @property
    def claims(self) -> list[Predicate]:
        return [claim for claim in (*(step.expect for step in self.steps), self.success) if claim]

    @property
    def digest(self) -> str:
        """Changes with whatever a replay does or claims."""
        parts = [self.start_path, self.steps, self.success, *filter(None, (self.needs, self.actors))]
        return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:16]

    @property
    def version_needed(self) -> Literal[2, 3, 4]:
        written = msgspec.to_builtins([self.start_path, self.steps, self.success])
        placed = any(step.tab or step.around is not None or step.drop_around is not None for step in self.steps)
        if self.needs or self.actors or placed or UNIQUE in json.dumps(written) or _has_query_scope(written):
            return 4
        return max((leaf.flow_version for claim in self.claims for leaf in leaves(claim)), default=2)


def _has_query_scope(node: Any) -> bool:
    if isinstance(node, dict):
        return isinstance(node.get("scope"), dict) or any(map(_has_query_scope, node.values()))
    return isinstance(node, list | tuple) and any(map(_has_query_scope, node))


def describe_anchor(anchor: Anchor) -> str:
    if isinstance(anchor, RoleAnchor):
        kind = anchor.role
    elif isinstance(anchor, QueryAnchor):
        kind = anchor.role or next(iter(msgspec.to_builtins(query_for(anchor))))
    else:
        kind = str(anchor.__struct_config__.tag)
    scope = anchor.scope if isinstance(anchor, QueryAnchor) else None
    within = f" in {_quoted(anchor_for(scope))}" if isinstance(scope, Query) else ""
    return f"{kind} {_quoted(anchor)}{within}"


def _quoted(anchor: Anchor) -> str:
    return json.dumps(label_of(anchor)[:120], ensure_ascii=False)
