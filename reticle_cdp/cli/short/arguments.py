"""A short command's words, and the tool call that they spell."""

import json
import os
import re
from argparse import ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any

from ..parsing import light_parser
from . import COMMANDS

Json = dict[str, Any]

# The options of `serve` that say which browser to use and how, by their names in `settings_from`.
BROWSER_OPTIONS: dict[str, Json] = {
    "--cdp": {"dest": "cdp", "metavar": "URL", "help": "Attach to this http, ws or wss endpoint."},
    "--launch": {"dest": "launch", "action": "store_const", "const": True, "help": "Start a private browser."},
    "--headed": {"dest": "headed", "action": "store_const", "const": True, "help": "Show its window."},
    "--browser": {"dest": "browser", "metavar": "PATH", "help": "The browser program to start."},
    "--allow-origin": {"dest": "allow_origins", "action": "append", "metavar": "ORIGIN", "help": "Besides loopback."},
    "--deny-origin": {"dest": "deny_origins", "action": "append", "metavar": "ORIGIN", "help": "Never attach to it."},
    "--present": {"dest": "present", "action": "store_const", "const": True, "help": "Show the panel."},
    "--no-present": {"dest": "present", "action": "store_const", "const": False, "help": "Hide the panel."},
    "--no-annotate": {"dest": "no_annotate", "action": "store_const", "const": True, "help": 'Omit "Flag a bug".'},
    "--trace": {"dest": "trace", "type": Path, "metavar": "DIR", "help": "Write the CDP messages and the evidence."},
}
_CONTROL = "Its name or label, a ref such as e12, or a JSON query."
_EXITS = "Exits 0 on a yes, or on a clean no-fault when nothing was claimed; 2 on wrong usage; otherwise 1."


def _object(text: str) -> Json:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ArgumentTypeError(f"it is not valid JSON ({error})") from None
    if not isinstance(value, dict):
        raise ArgumentTypeError("give one JSON object")
    return value


def _words(text: str) -> str:
    if not text.strip():
        raise ArgumentTypeError("it is empty")
    return text


def _control(text: str) -> str | Json:
    return _object(text) if text.lstrip().startswith("{") else _words(text)


def _text(text: str) -> Json:
    return {"kind": "text", "contains": _words(text)}


def _no_text(text: str) -> Json:
    return _text(text) | {"absent": True}


def _route(text: str) -> Json:
    return {"kind": "route", "pathname" if re.fullmatch(r"/[^?#]*", text) else "contains": _words(text)}


def _request(text: str) -> Json:
    *method, url = _words(text).split()
    is_method = re.compile("GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS", re.IGNORECASE).fullmatch
    if len(method) > 1 or not all(map(is_method, method)) or is_method(url):
        raise ArgumentTypeError('give a method and a part of the URL, as in "POST /api/orders"')
    return {"kind": "net", "urlContains": url, "count": 1, "ok": True} | (
        {"method": method[0].upper()} if method else {}
    )


def _port(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 65535):
        raise ArgumentTypeError("give a whole number from 1 to 65535")
    return int(text)


def _folder(text: str) -> Path:
    if not os.path.isdir(text):
        raise ArgumentTypeError(f"{text!r} is not a directory")
    return Path(text)


def options_of(command: str) -> dict[str, Json]:
    """Its positional arguments and its options, as `add_argument` takes them."""

    def claim(read: object, metavar: str, meaning: str) -> Json:
        return {"dest": "claims", "action": "append", "type": read, "metavar": metavar, "help": meaning}

    def switch(meaning: str) -> Json:
        return {"action": "store_true", "help": meaning}

    control: Json = {"type": _control, "metavar": "CONTROL", "help": _CONTROL}
    within: Json = {
        "--in": {"dest": "within", "type": _words, "metavar": "TEXT", "help": "In the row or card that has it."}
    }
    claims: Json = {
        "--text": claim(_text, "TEXT", "Claim that it is shown. Claims add up."),
        "--no-text": claim(_no_text, "TEXT", "Claim that it is not shown."),
        "--route": claim(_route, "PATH", "Claim that the page ends up there."),
        "--request": claim(_request, "'METHOD URL'", "Claim exactly one such request, and that it is ok."),
        "--until": claim(_object, "JSON", "Claim any predicate."),
        "--timeout-ms": {"type": int, "metavar": "MS", "help": "How long to wait; 4000 by default."},
    }
    acting: Json = {
        **within,
        **claims,
        "--faults": switch("First try it unseen with its request failed or slow. No write gets out."),
        "--confirm-dangerous": switch("Needed for delete, pay and the like."),
        "--accept-dialog": switch("Accept a confirm(), which is otherwise dismissed."),
    }
    own: dict[str, dict[str, Json]] = {
        "go": {"url": {"type": _words, "metavar": "URL", "help": "Such as localhost:3000/cart, or /cart."}}
        | BROWSER_OPTIONS,
        "look": within,
        "fill": {"control": control, "value": {"metavar": "VALUE"}} | acting,
        "select": {"control": control, "value": {"metavar": "OPTION", "nargs": "+"}} | acting,
        "press": {"control": control | {"nargs": "?"}, "key": {"metavar": "KEY", "help": "Such as Enter or Control+a."}}
        | acting,
        "expect": claims,
        "audit": {
            "--width": {"action": "append", "type": int, "metavar": "PX", "help": "At this width. Repeatable."},
            "--wcag": switch("Also run the project's axe-core."),
        },
    }
    return own.get(command, {"control": control} | acting) | {
        "--json": switch("Print the tool's result."),
        "--session": {"metavar": "ID", "help": "The tab, where several are open. Later commands stay in it."},
        "--port": {"type": _port, "help": "The daemon's port: RETICLE_PORT, or else 7331."},
        "--token": {"help": "The daemon's token: RETICLE_TOKEN, or else the one that it generated."},
        "--project": {"type": _folder, "metavar": "DIR", "help": "By default, the nearest project upwards."},
    }


def parse(command: str, words: list[str]) -> tuple[Namespace, Json]:
    """The options, and the body for the daemon. Wrong usage exits 2."""
    options = options_of(command)
    names = [spec["metavar"] for name, spec in options.items() if not name.startswith("-")]
    usage = " ".join(["%(prog)s", *(["[CONTROL]", "KEY"] if command == "press" else names), "[OPTIONS]"])
    parser = light_parser(command, COMMANDS[command], usage, _EXITS)
    for name, spec in options.items():
        parser.add_argument(name, **spec)
    # An option between `press`'s two words would otherwise make the first of them the key.
    given = (
        parser.parse_intermixed_args(words) if command == "press" and "--" not in words else parser.parse_args(words)
    )
    try:
        body = _call(command, given)
    except ArgumentTypeError as error:
        parser.error(str(error))
    body["args"] = _present(body["args"] | {"sessionId": given.session})
    return given, body | {"json": given.json}


def _present(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if value is not None}


def _call(command: str, given: Namespace) -> Json:
    if command == "go":
        is_whole = re.match(r"[/?#.]|[a-zA-Z][a-zA-Z0-9+.-]*://", given.url)
        return {"tool": "reticle_navigate", "args": {"url": given.url if is_whole else f"http://{given.url}"}}
    if command == "look":
        return {"tool": "reticle_look", "args": {"action": "page", "scope": given.within and {"text": given.within}}}
    if command == "audit":
        return {"tool": "reticle_verify", "args": {"action": "audit", "widths": given.width, "wcag": given.wcag}}
    claims = given.claims or [None]
    claim = claims[0] if len(claims) == 1 else {"kind": "allOf", "predicates": claims}
    if command != "expect":
        return _action(command, given, claim)
    if claim is None:
        raise ArgumentTypeError("give a claim: --text, --no-text, --route, --request or --until")
    return {"tool": "reticle_assert", "args": {"action": "wait", "predicate": claim, "timeout_ms": given.timeout_ms}}


def _action(command: str, given: Namespace, claim: Json | None) -> Json:
    control, value = given.control, getattr(given, "value", None)
    details = {
        "value": value[0] if command == "select" and value and len(value) == 1 else value,
        "text": getattr(given, "key", None),
        "confirmDangerous": given.confirm_dangerous or None,
        "dialog": "accept" if given.accept_dialog else None,
    }
    args = {"action": command, "args": _present(details) or None, "until": claim, "timeout_ms": given.timeout_ms}
    body: Json = {"tool": "reticle_act_and_wait", "args": args | {"faults": given.faults or None}}
    scope = {"scope": {"text": given.within}} if given.within else {}
    is_ref = isinstance(control, str) and re.fullmatch(r"e\d+", control)
    if scope and (control is None or is_ref or (isinstance(control, dict) and "scope" in control)):
        raise ArgumentTypeError("--in needs a control's name, or a query that has no scope of its own")
    if is_ref:
        body["args"]["ref"] = control
    elif isinstance(control, dict):
        body["args"]["target"] = control | scope
    elif control:
        body["args"]["target"], body["control"] = scope, control
    return body
