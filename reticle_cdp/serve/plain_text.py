"""A tool's result as a short command prints it: a few lines of plain text, and an exit status."""

import json
from collections.abc import Iterator
from typing import Any

import msgspec

from ..model.errors import Code, ReticleError
from ..model.support.printing import printable, printable_json
from ..model.wire import Json, Wire

# These recoveries name a tool or an argument, where someone at a shell needs a command or an option.
_RECOVERIES = {
    Code.NO_SESSION: "Open the app with `reticle-cdp go URL`; `reticle-cdp status` lists the sessions.",
    Code.SESSION_GONE: "Open the app again with `reticle-cdp go URL`.",
    Code.AMBIGUOUS_SESSION: "Name one with --session; later commands stay in it.",
    Code.NO_MATCH: "See what is on the page with `reticle-cdp look`.",
    Code.STALE_REF: "Take a new ref from `reticle-cdp look`, or give the control's name.",
    Code.AMBIGUOUS_TARGET: "Give one of these refs or JSON queries, or pick a row with --in TEXT.",
    Code.NEEDS_CONFIRMATION: "If that is what you mean to do, add --confirm-dangerous.",
}


class Command(Wire):
    tool: str
    args: dict[str, Any]
    control: str | None = None
    """The name or label of the element to act on."""
    json: bool = False

    @property
    def claims(self) -> bool:
        return "until" in self.args or "predicate" in self.args


class Printout(msgspec.Struct):
    status: int
    out: str = ""
    err: str = ""


def of_result(command: Command, result: Json) -> Printout:
    status = 0 if _succeeded(command, result) else 1
    return Printout(status, _as_json(result) if command.json else _text([*_lines(result), *_notices(result)]))


def of_refusal(command: Command, error: ReticleError) -> Printout:
    body = msgspec.to_builtins(error.body)
    if command.json:
        return Printout(1, _as_json(body))
    return Printout(1, err=_text([error.error, _RECOVERIES.get(error.code, error.recovery), *_notices(body)]))


def _succeeded(command: Command, result: Json) -> bool:
    match result:
        case {"verified": "no-fault", "effect": {"dispatched": True}}:
            return not command.claims and not result.get("contradictions")
        case {"verified": verified}:
            return bool(verified == "yes")
        case {"confirmed": loaded}:
            return bool(loaded) and (result["status"] or 200) < 400
    # Otherwise it is a look, or a drive that the person held back.
    return "tree" in result


def _as_json(value: Json) -> str:
    return printable_json(json.dumps(value, ensure_ascii=False, separators=(",", ":"))) + "\n"


def _text(lines: list[str]) -> str:
    """Text from the page can neither steer the terminal nor begin a line of its own."""
    return "".join(f"{printable(line)}\n" for line in lines)


def _lines(result: Json) -> Iterator[str]:
    if "verified" in result:
        yield from _verdict(result)
    elif "confirmed" in result:
        facts = [result["status"], not result["confirmed"] and "still loading", f"session {result['sessionId']}"]
        landed = f" → {result['landedOn']}" if "landedOn" in result else ""
        yield f"{result['url']}{landed} ({', '.join(str(fact) for fact in facts if fact)})"
    elif "tree" in result:
        status = result["status"]
        yield f"{status['route']} {json.dumps(status['title'], ensure_ascii=False)}"
        yield from filter(None, result["tree"].split("\n"))
        yield from _labelled("alerts", status.get("alerts"))
        yield from _labelled("build error", status.get("buildError"))
        if result.get("truncated"):
            yield "The tree was cut. Narrow it with --in TEXT."


def _verdict(result: Json) -> Iterator[str]:
    because, summary, effect = result["because"], result.get("summary", {}), result.get("effect", {})
    yield f"{result['verified']}: {because}"
    for finding in result.get("findings", ()):
        where = [finding.get("ref"), finding.get("source"), "width" in finding and f"at {finding['width']} px"]
        yield f"{finding['kind']}: {finding['desc']}{_aside(where)}"
    for trial in result.get("faults", ()):
        told = [trial.get(key) for key in ("request", "because", "source", "screenshot")]
        yield f"fault {trial['fault']}: {trial['outcome']}{_aside(told)}"
    errors = [one["text"] + _aside([one.get("source")]) for one in summary.get("serverErrors", ())]
    details = {
        "observed": [result.get("verdict", result).get("observed")],
        "note": [effect.get("cause"), effect.get("note")],
        "dialog": [f"{one['message']} ({one['answer']}ed)" for one in effect.get("dialogs", ())],
        "opened session": effect.get("popups", ()),
        "requests": summary.get("requests", ()),
        "route": [summary.get("route")],
        "console": summary.get("consoleErrors", ()),
        "server": errors,
        "also": [one["counter"] for one in result.get("contradictions", ())],
        "still working": [result.get("honesty", {}).get("stillWorking")],
        "source": [result.get("source")],
        # Whoever claimed nothing, as in filling a form, need not be told so twice.
        "next": [result.get("verifiedReason") != "nothing_declared" and result.get("advice")],
    }
    for label, items in details.items():
        yield from _labelled(label, [item for item in items if item and item not in because])
    if result.get("honesty", {}).get("mocked"):
        yield "A mock answered, not the server."


def _notices(result: Json) -> Iterator[str]:
    """What the dispatch adds to any answer. Most of it is given only once, so none may be left out."""
    for revision in result.get("revised", ()):
        yield f"revised: {revision['actionId']} was {revision['was']}, now {revision['now']}: {revision['because']}"
    control = result.get("control") or {}
    for words in (*result.get("guidance", ()), *control.get("guidance", ())):
        yield f"the person says: {words}"
    for flag in control.get("flags", ()):
        yield f"the person flagged: {flag if isinstance(flag, str) else json.dumps(flag, ensure_ascii=False)}"
    yield from _labelled("stopped", result.get("hint"))
    yield from _labelled("warning", result.get("warning"))


def _labelled(label: str, items: str | list[str] | None) -> Iterator[str]:
    if items:
        yield f"{label}: {items if isinstance(items, str) else '; '.join(items)}"


def _aside(parts: list[Any]) -> str:
    return f" ({'; '.join(filter(None, parts))})" if any(parts) else ""
