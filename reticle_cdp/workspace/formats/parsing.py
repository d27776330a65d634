"""Reads a flow file of versions 1 to 4 into the current form."""

import difflib
import json
from collections.abc import Callable
from typing import Any

import msgspec
from msgspec.structs import asdict

from ...model.errors import ReticleError
from ...model.page.actions import ActionArgs
from ...model.page.query import Query
from ...model.wire import Json, check_nesting, decode
from ...predicates import Predicate
from .anchors import QueryAnchor, Source, anchor_json
from .flow import ACT, ASSERT, NAVIGATE, Actor, Destination, Flow

StepCheck = Callable[[Json, str], None]
_SHARED_ARGS = {*ActionArgs.__struct_encode_fields__, *ActionArgs.aliases}
_TOOLS = {
    **dict.fromkeys(("act", "act_and_wait", "act_sequence"), ACT),
    **dict.fromkeys(("assert", "wait_for"), ASSERT),
    "navigate": NAVIGATE,
}
_SHORT_FIELD = {"text": "contains", "route": "pathname", "signal": "name", "element": "testid"}
_CLAIM_FIELDS = ("expect", "expectations", "success", "until", "predicate", "assert")
_OLD_KINDS = ("signal", "net", "console", "element", "text", "route", "state")


def parse_flow(raw: Any, name: str | None = None, check: StepCheck | None = None) -> Flow:
    """Raises `ValueError`, naming the place. `name`, the file's, overrules the one inside it.

    This layer does not know the actions. A caller that will replay the flow passes `check`, which does.
    """
    if not isinstance(raw, dict):
        raise ValueError("a flow is a JSON object")
    try:
        check_nesting(raw)
        json.dumps(raw, ensure_ascii=False, allow_nan=False).encode()
        version = raw.get("version", 2)
        if version not in (1, 2, 3, 4):
            raise ValueError(f"`version` is {version!r:.40}, and this release reads 1 to 4")
        _refuse_stray_claims(raw, "success", "the flow")
        usual = _without_nulls(raw) | {"version": version} | ({"name": name} if name else {})
        if isinstance(raw.get("steps"), list):
            usual["steps"] = [_step(step, version, where, check) for where, step in written_steps(raw["steps"])]
        usual["success"] = _claim(raw.get("success"), version, "success")
        if isinstance(actors := raw.get("actors"), dict):
            usual["actors"] = {name: _actor(fields, f"actors.{name:.60}") for name, fields in actors.items()}
        flow = msgspec.convert(usual, Flow)
        _check_cast(flow, [where for where, _ in written_steps(raw["steps"])])
        return flow
    except ReticleError as error:
        raise ValueError(error.error.rstrip(".")) from None
    except msgspec.ValidationError as error:
        raise ValueError(str(error).replace("`$.", "`")) from None


def _actor(raw: Any, where: str) -> Any:
    return msgspec.to_builtins(decode(raw, Actor, where))


def _check_cast(flow: Flow, places: list[str]) -> None:
    acted = set[str | None]()
    for step, where in zip(flow.steps, places, strict=True):
        if step.actor is not None and step.actor not in flow.actors:
            known = ", ".join(f"{name:.40}" for name in flow.actors) or "none"
            raise ValueError(f"`{where}.actor` is {step.actor!r:.60}, which is not among `actors` ({known})")
        if step.tab and step.actor not in acted:
            raise ValueError(f"`{where}.tab` names a popup, but no earlier step can have opened one")
        acted.add(step.actor)


def written_steps(steps: list[Any], where: str = "steps") -> list[tuple[str, Any]]:
    """Each step as the file has it, with its place. A sequence gives its own steps, then its claim."""
    found: list[tuple[str, Any]] = []
    for index, step in enumerate(steps):
        place = f"{where}[{index}]"
        if isinstance(step, dict) and isinstance(step.get("steps"), list):
            _refuse_stray_claims(step, "expect", f"`{place}`")
            if misplaced := step.keys() & {"actor", "tab"}:
                raise ValueError(f"`{place}.{min(misplaced)}` is on a sequence; give it to each of its steps")
            found += written_steps(step["steps"], f"{place}.steps")
            found += [(place, {"tool": ASSERT, "expect": step["expect"]})] if step.get("expect") else []
        else:
            found.append((place, step))
    return found


def _without_nulls(raw: Json) -> Json:
    return {key: value for key, value in raw.items() if value is not None}


def _step(raw: Any, version: int, where: str, check: StepCheck | None) -> Any:
    if not isinstance(raw, dict):
        return raw
    _refuse_stray_claims(raw, "expect", f"`{where}`")
    step = _without_nulls(raw)
    tool = step["tool"] = _TOOLS.get(str(step.get("tool", ACT)).removeprefix("reticle_"))
    if tool is None:
        raise ValueError(f"`{where}.tool` is {raw['tool']!r:.60}; it must be {ACT}, {ASSERT} or {NAVIGATE}")
    given, own = step.get("args", {}), {}
    if tool != NAVIGATE and check:
        check(step, where)
    if tool != NAVIGATE and isinstance(given, dict):  # An action's own arguments are kept as written.
        own = {key: value for key, value in given.items() if key not in _SHARED_ARGS}
        given = {key: value for key, value in given.items() if key in _SHARED_ARGS}
    args = decode(given, Destination if tool == NAVIGATE else ActionArgs, f"{where}.args")
    if isinstance(args, ActionArgs) and args.to_ref:
        raise ValueError(f"`{where}.args.toRef` is a ref, which does not last; give `target`")
    step["args"] = msgspec.to_builtins(args) | own
    step["expect"] = _claim(step.get("expect"), version, f"{where}.expect")
    if isinstance(step.get("source"), str):
        step["source"] = msgspec.to_builtins(Source.parse(step["source"]))
    if isinstance(step.get("anchor"), dict):
        step["anchor"] = _anchor(step["anchor"], f"{where}.anchor")
    return step


def _anchor(raw: Json, where: str) -> Json:
    if raw.get("scope") is not None and raw.get("kind") in (None, "role", "testid", "component"):
        # Only a query has a scope, and to ignore one would be to press another row's control.
        is_testid = raw.get("kind") == "testid"
        raw = {"testid" if is_testid and key == "value" else key: raw[key] for key in raw} | {"kind": "query"}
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
        is_claim = any(
            isinstance(one, dict) and not one.keys().isdisjoint(("kind", "type", *_OLD_KINDS)) for one in held
        )
        if is_claim and key != field and difflib.get_close_matches(key.lower()[:40], _CLAIM_FIELDS, cutoff=0.75):
            raise ValueError(f"`{key:.40}` in {where} holds a claim that would not be checked; name it `{field}`")


def _claim(raw: Any, version: int, where: str) -> Any:
    if version == 1 and isinstance(raw, dict) and raw.keys().isdisjoint(("kind", "type")):
        raw = _from_version_1(raw, where)
    if raw is None:
        return None
    shape: Any = Predicate
    return msgspec.to_builtins(decode(_without_holds(raw), shape, where))


def _without_holds(raw: Any) -> Any:
    """In Reticle's flows, `hold` on a state asks that it be true once the action has settled."""
    if isinstance(raw, list):
        return list(map(_without_holds, raw))
    if not isinstance(raw, dict):
        return raw
    if raw.get("kind", raw.get("type")) == "state" and isinstance(raw.get("hold"), bool):
        state = {key: value for key, value in raw.items() if key != "hold"}
        return {"kind": "allOf", "predicates": [{"kind": "settled"}, state]} if raw["hold"] else state
    return {
        key: _without_holds(part) if key in ("predicate", "predicates", "of") else part for key, part in raw.items()
    }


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
