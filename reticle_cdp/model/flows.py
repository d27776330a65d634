"""The flow file. Versions 1 to 3 are read; fields that we do not know are allowed, and left alone."""

import difflib
import hashlib
import json
import re
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict

from .actions import Action, ActionArgs
from .errors import ReticleError
from .predicates import CompareClaim, Predicate, leaves
from .query import Query
from .wire import Json, Milliseconds, Wire, check_nesting, decode

PLACEHOLDER = "<redacted: supply at replay>"
MOST_STEPS = 500
ACT, ASSERT, NAVIGATE = "reticle_act", "reticle_assert", "reticle_navigate"
_TOOLS = {
    **dict.fromkeys(("act", "act_and_wait", "act_sequence"), ACT),
    **dict.fromkeys(("assert", "wait_for"), ASSERT),
    "navigate": NAVIGATE,
}
_SHORT_FIELD = {"text": "contains", "route": "pathname", "signal": "name", "element": "testid"}
_CLAIM_FIELDS = ("expect", "expectations", "success", "until", "predicate", "assert")
_OLD_KINDS = ("signal", "net", "console", "element", "text", "route", "state")


class Open(Struct, rename="camel", omit_defaults=True):
    """Part of a file that people, and later releases, may add fields to."""


class Source(Open):
    file: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    @classmethod
    def parse(cls, text: str) -> "Source":
        match = re.fullmatch(r"(.+?):(\d{1,9})(?::\d+)?", text)
        return cls(match[1], int(match[2])) if match else cls(text)


class TestidAnchor(Open, tag="testid", tag_field="kind"):
    value: str


class RoleAnchor(Open, tag="role", tag_field="kind"):
    role: str
    name: str | None = None
    nth: Annotated[int, Meta(ge=0)] | None = None


class ComponentAnchor(Open, tag="component", tag_field="kind"):
    component: str | None = None
    source: Source | None = None
    role: str | None = None
    name: str | None = None

    def __post_init__(self) -> None:
        if self.component is None and self.source is None:
            raise ValueError("a component anchor needs `component` or `source`")


class QueryAnchor(Query, tag="query", tag_field="kind"):
    """A query's fields, beside `kind`."""


class SignalAnchor(Open, tag="signal", tag_field="kind"):
    name: str


ElementAnchor = TestidAnchor | RoleAnchor | ComponentAnchor | QueryAnchor
Anchor = ElementAnchor | SignalAnchor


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
    action: Action | None = None
    args: dict[str, Any] = {}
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
        if self.tool == ACT and self.anchor is None and self.action not in (Action.PRESS, Action.SCROLL):
            raise ValueError(f"{self.action} needs `anchor`")

    @property
    def acts(self) -> bool:
        return self.tool == ACT and not isinstance(self.anchor, SignalAnchor)


class Flow(Open, kw_only=True):
    version: Literal[1, 2, 3]
    name: str
    created_at: float | None = None
    start_path: str | None = None
    intent: str | None = None
    labels: list[str] = []
    status: Literal["active", "quarantined", "draft"] = "active"
    steps: Annotated[list[Step], Meta(max_length=MOST_STEPS)]
    success: Predicate | None = None
    files: list[str] = []
    """The project's files whose functions ran in its latest passing suite run."""
    may_run: list[str] = []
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
        return 3 if any(isinstance(leaf, CompareClaim) for claim in self.claims for leaf in leaves(claim)) else 2


def parse_flow(raw: Any, name: str | None = None) -> Flow:
    """Raises `ValueError`, naming the place. `name`, the file's, overrules the one inside it."""
    if not isinstance(raw, dict):
        raise ValueError("a flow is a JSON object")
    try:
        check_nesting(raw)
        json.dumps(raw, ensure_ascii=False, allow_nan=False).encode()
        version = raw.get("version", 2)
        if version not in (1, 2, 3):
            raise ValueError(f"`version` is {version!r:.40}, and this release reads 1 to 3")
        _refuse_stray_claims(raw, "success", "the flow")
        usual = _without_nulls(raw) | {"version": version} | ({"name": name} if name else {})
        if isinstance(raw.get("steps"), list):
            usual["steps"] = [_step(step, version, where) for where, step in written_steps(raw["steps"])]
        usual["success"] = _claim(raw.get("success"), version, "success")
        return msgspec.convert(usual, Flow)
    except ReticleError as error:
        raise ValueError(error.error.rstrip(".")) from None
    except msgspec.ValidationError as error:
        raise ValueError(str(error).replace("`$.", "`")) from None


def written_steps(steps: list[Any], where: str = "steps") -> list[tuple[str, Any]]:
    """Each step as the file has it, with its place. A sequence gives its own steps, then its claim."""
    found: list[tuple[str, Any]] = []
    for index, step in enumerate(steps):
        place = f"{where}[{index}]"
        if isinstance(step, dict) and isinstance(step.get("steps"), list):
            _refuse_stray_claims(step, "expect", f"`{place}`")
            found += written_steps(step["steps"], f"{place}.steps")
            found += [(place, {"tool": ASSERT, "expect": step["expect"]})] if step.get("expect") else []
        else:
            found.append((place, step))
    return found


def _without_nulls(raw: Json) -> Json:
    return {key: value for key, value in raw.items() if value is not None}


def _step(raw: Any, version: int, where: str) -> Any:
    if not isinstance(raw, dict):
        return raw
    _refuse_stray_claims(raw, "expect", f"`{where}`")
    step = _without_nulls(raw)
    tool = step["tool"] = _TOOLS.get(str(step.get("tool", ACT)).removeprefix("reticle_"))
    if tool is None:
        raise ValueError(f"`{where}.tool` is {raw['tool']!r:.60}; it must be {ACT}, {ASSERT} or {NAVIGATE}")
    args = decode(step.get("args", {}), Destination if tool == NAVIGATE else ActionArgs, f"{where}.args")
    if isinstance(args, ActionArgs) and args.to_ref:
        raise ValueError(f"`{where}.args.toRef` is a ref, which does not last; give `target`")
    step["args"] = msgspec.to_builtins(args)
    step["expect"] = _claim(step.get("expect"), version, f"{where}.expect")
    if isinstance(step.get("source"), str):
        step["source"] = msgspec.to_builtins(Source.parse(step["source"]))
    if isinstance(step.get("anchor"), dict):
        step["anchor"] = _anchor(step["anchor"], f"{where}.anchor")
    return step


def _anchor(raw: Json, where: str) -> Json:
    if "kind" not in raw and "testid" in raw:
        return {"kind": "testid", "value": raw["testid"]}
    if raw.get("kind") != "query":
        return raw
    fields = raw.get("query") or {key: value for key, value in raw.items() if key != "kind"}
    return anchor_json(QueryAnchor(**asdict(decode(fields, Query, where))))


def _refuse_stray_claims(raw: Json, field: str, where: str) -> None:
    """Unknown fields are allowed, but a claim under a misspelt name would go unchecked, and the flow pass."""
    for key, value in raw.items():
        held = value if isinstance(value, list) else [value]
        is_claim = any(isinstance(one, dict) and not one.keys().isdisjoint(("kind", *_OLD_KINDS)) for one in held)
        if is_claim and key != field and difflib.get_close_matches(key.lower()[:40], _CLAIM_FIELDS, cutoff=0.75):
            raise ValueError(f"`{key:.40}` in {where} holds a claim that would not be checked; name it `{field}`")


def _claim(raw: Any, version: int, where: str) -> Any:
    if version == 1 and isinstance(raw, dict) and "kind" not in raw:
        raw = _from_version_1(raw, where)
    if raw is None:
        return None
    shape: Any = Predicate
    return msgspec.to_builtins(decode(raw, shape, where))


def _from_version_1(old: Json, where: str) -> Json | None:
    old = _without_nulls(old)
    valid = (*_OLD_KINDS, "signalData", "signalCount")
    if unknown := [key for key in old if key not in valid]:
        raise ValueError(f"Unknown field `{unknown[0]:.60}` in {where}. Valid: {', '.join(valid)}")
    parts: dict[str, Json] = {}
    for kind in _OLD_KINDS:
        if isinstance(value := old.get(kind), dict):
            parts[kind] = dict(value)
        elif isinstance(value, str) and kind in _SHORT_FIELD:
            parts[kind] = {_SHORT_FIELD[kind]: value}
        elif value is not None:
            raise ValueError(f"`{where}.{kind}` must be an object")
    for key, field in (("signalData", "dataMatches"), ("signalCount", "count")):
        if key in old:
            parts.setdefault("signal", {})[field] = old[key]
    claims = [part | {"kind": kind} for kind, part in parts.items()]
    return {"kind": "allOf", "predicates": claims} if len(claims) > 1 else next(iter(claims), None)


def anchor_for(query: Query) -> ElementAnchor:
    fields = msgspec.to_builtins(query).keys()
    if query.testid is not None and fields == {"testid"}:
        return TestidAnchor(query.testid)
    if query.role is not None and fields <= {"role", "name", "nth"}:
        return RoleAnchor(query.role, query.name, query.nth)
    return QueryAnchor(**asdict(query))


def anchor_json(anchor: Anchor) -> Json:
    """As a file spells it."""
    fields: Json = msgspec.to_builtins(anchor)
    return fields


def query_for(anchor: ElementAnchor) -> Query:
    if isinstance(anchor, TestidAnchor):
        return Query(testid=anchor.value)
    if isinstance(anchor, RoleAnchor):
        return Query(role=anchor.role, name=anchor.name, nth=anchor.nth)
    if isinstance(anchor, QueryAnchor):
        return Query(**asdict(anchor))
    if anchor.component is not None:
        return Query(component=anchor.component, role=anchor.role, name=anchor.name)
    stamp = f"{anchor.source}:"
    exact, prefix = (json.dumps(text, ensure_ascii=False) for text in (stamp[:-1], stamp))
    return Query(css=f"[data-reticle-source={exact}], [data-reticle-source^={prefix}]")


def label_of(anchor: Anchor) -> str:
    """The anchor's value or name."""
    if isinstance(anchor, SignalAnchor):
        return anchor.name
    query = query_for(anchor)
    names = query.testid, query.name, query.label, query.placeholder, query.text, query.alt, query.component
    return next(filter(None, (*names, query.css, query.role, query.scope)), "")


def describe_anchor(anchor: Anchor) -> str:
    if isinstance(anchor, RoleAnchor):
        kind = anchor.role
    elif isinstance(anchor, QueryAnchor):
        kind = next(iter(msgspec.to_builtins(query_for(anchor))))
    else:
        kind = str(anchor.__struct_config__.tag)
    return f"{kind} {json.dumps(label_of(anchor)[:120], ensure_ascii=False)}"


def describe_step(step: Step) -> str:
    """What it does, without what it types."""
    if isinstance(step.anchor, SignalAnchor):
        return f"wait for {describe_anchor(step.anchor)}"
    if step.tool == NAVIGATE:
        return f"go to {step.args['url']:.120}" if "url" in step.args else step.args.get("history", "reload")
    if step.tool == ASSERT:
        return "assert"
    key = step.args.get("text") if step.action is Action.PRESS else None
    return " ".join(str(part) for part in (step.action, key, step.anchor and describe_anchor(step.anchor)) if part)
