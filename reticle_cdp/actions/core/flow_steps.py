"""The parts of the flow format that depend on which actions exist."""

from ...model.wire import Json, decode
from ...workspace.formats.anchors import SignalAnchor
from ...workspace.formats.flow import ACT, ASSERT, NAVIGATE, Step, describe_anchor
from .registry import ACTIONS, AllArgs


def check_step(step: Json, where: str) -> None:
    """For `parse_flow`: refuse an unknown action or argument, by name and place."""
    decode(step.get("args", {}), AllArgs, f"{where}.args")
    if (name := step.get("action")) is None:
        return
    if not isinstance(name, str) or name not in ACTIONS:
        raise ValueError(f"`{where}.action` is {name!r:.60}; it must be one of: {', '.join(ACTIONS)}")
    if step["tool"] == ACT and "anchor" not in step and not ACTIONS[name].element_optional:
        raise ValueError(f"{name} needs `anchor` - at `{where}`")


def describe_step(step: Step) -> str:
    """Who does what, without what is typed."""
    who = f"{step.actor:.60}: " if step.actor else ""
    return who + _deed(step) + (f", in popup {step.tab}" if step.tab else "")


def _deed(step: Step) -> str:
    if isinstance(step.anchor, SignalAnchor):
        return f"wait for {describe_anchor(step.anchor)}"
    if step.tool == NAVIGATE:
        return f"go to {step.args['url']:.120}" if "url" in step.args else step.args.get("history", "reload")
    if step.tool == ASSERT:
        return "assert"
    key = step.args.get("text") if step.action in ACTIONS and ACTIONS[step.action].names_key else None
    return " ".join(str(part) for part in (step.action, key, step.anchor and describe_anchor(step.anchor)) if part)
