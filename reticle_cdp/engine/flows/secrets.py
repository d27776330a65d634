"""Keeps secrets out of flow files, and puts them back for a replay."""

import os
import re
from typing import Any
from urllib.parse import quote

import msgspec
from msgspec.structs import replace

from ...capture.redact import Redactor
from ...model import predicates as p
from ...model.flows import PLACEHOLDER, Anchor, Flow, Step, anchor_json, label_of
from ...model.secrets import REDACTED, is_secret_key
from ...model.wire import Json

ANY = "*"
TYPED = ("value", "text", "promptText", "content")
# Less than this inside a longer text is a coincidence: the PIN 1234, and the address 1234 High Street.
SHORTEST_EMBEDDED = 6
_IN_URL = re.compile(rf"([\w.-]+=)?{re.escape(PLACEHOLDER)}")
_SHOWN = ("name", "text")
_MATCHERS = ("bodyMatches", "requestBodyMatches", "dataMatches", "equals", "values")
_TEXTS = ("contains", "bodyContains", "requestBodyContains", "value", "text", "nameContains")


def holds_secret(text: str, redactor: Redactor) -> bool:
    masked = redactor.text(text)
    return masked == REDACTED or len(text) - len(masked.replace(REDACTED, "")) >= SHORTEST_EMBEDDED


def url_to_save(url: str, redactor: Redactor) -> str:
    path, mark, rest = url.partition("?")
    path = redactor.text(path) if holds_secret(path, redactor) else path
    return (path + mark + redactor.text(rest)).replace(REDACTED, PLACEHOLDER)


def anchor_to_save(anchor: Anchor, redactor: Redactor) -> Json:
    """A control may show a secret in its name. One plain word is a coincidence: the password `admin`, and a link."""
    saved = anchor_json(anchor)
    shown = {key: saved[key] for key in _SHOWN if not saved.get(key, "none").isalpha()}
    return saved | {key: PLACEHOLDER for key, text in shown.items() if holds_secret(text, redactor)}


def claim_to_save(claim: Any, redactor: Redactor, typed: set[str]) -> Any:
    """The claim's JSON with `"*"` for each secret. `typed` also holds those too short for the redactor."""

    def is_secret(text: str) -> bool:
        return text in typed or holds_secret(text, redactor)

    def matcher(value: Any, secret: bool) -> Any:
        if isinstance(value, list):
            return [matcher(item, secret) for item in value]
        if isinstance(value, dict):
            masked = {key: matcher(item, secret or is_secret_key(key)) for key, item in value.items()}
            return ANY if masked.get("$contains") == ANY != value.get("$contains") else masked
        return ANY if isinstance(value, str) and value and (secret or is_secret(value)) else value

    def part(node: Any, secret: bool) -> Any:
        if isinstance(node, list | tuple):
            return [part(item, secret) for item in node]
        if not isinstance(node, dict):
            return node
        secret = secret or node.get("area") == "cookies" or is_secret_key(str(node.get("path") or node.get("key")))
        saved: Json = {}
        for key, value in node.items():
            if key in _MATCHERS:
                saved[key] = matcher(value, secret)
            elif key == "urlContains" or (key == "contains" and node.get("kind") == "route"):
                saved[key] = url_to_save(value, redactor).partition(PLACEHOLDER)[0] or ANY
            elif key in _TEXTS and isinstance(value, str):
                # In a body, a secret is also told by the key before it, however short it is.
                in_body = key.endswith("odyContains") and redactor.text(value) != value
                saved[key] = ANY if in_body or is_secret(value) else value
            else:
                saved[key] = part(value, secret)
        return saved

    return part(claim, False)


def claim_to_judge(claim: p.Predicate | None) -> p.Predicate | None:
    """`"*"` means anything. Matchers know that; where a text is asked for, that condition is left out."""
    if isinstance(claim, p.Not):
        inner = claim_to_judge(claim.predicate)
        return claim if inner == claim.predicate else None
    if isinstance(claim, p.AllOf | p.AnyOf):
        parts = [part for part in map(claim_to_judge, claim.predicates) if part]
        whole = len(parts) == len(claim.predicates)
        return replace(claim, predicates=parts) if whole or (parts and isinstance(claim, p.AllOf)) else None
    if isinstance(claim, p.NetClaim):
        texts = ("body_contains", "request_body_contains", "url_contains")
        if starred := {name: None for name in texts if getattr(claim, name) == ANY}:
            return None if claim.count == 0 else replace(claim, **starred)
    if isinstance(claim, p.ElementClaim) and claim.query.value == ANY:
        rest = msgspec.to_builtins(claim.query).keys() - {"value", "nth", "self"}
        return replace(claim, query=replace(claim.query, value=None)) if rest and not claim.absent else None
    if isinstance(claim, p.StateClaim) and claim.satisfies and ANY in (claim.satisfies.values or ()):
        return replace(claim, satisfies=None, equals=ANY)
    text = claim.query.text if isinstance(claim, p.ElementClaim) else getattr(claim, "contains", None)
    return None if ANY in (text, getattr(claim, "name_contains", None)) else claim


class Supply:
    """A flow with its secrets read from the environment. `missing` names the variables that are not set."""

    def __init__(self, flow: Flow, redactor: Redactor) -> None:
        self._redactor = redactor
        self.missing: list[str] = []
        self.flow = replace(
            flow,
            start_path=flow.start_path and self._url(flow.start_path),
            steps=[self._step(index, step) for index, step in enumerate(flow.steps)],
            success=claim_to_judge(flow.success),
        )

    def _read(self, field: str) -> str:
        variable = "RETICLE_SECRET_" + re.sub(r"[^A-Z0-9]", "_", field.upper())
        # CI sets a secret that it does not have to the empty string.
        if not (value := os.environ.get(variable, "")) and variable not in self.missing:
            self.missing.append(variable)
        self._redactor.remember(value)
        return value

    def _url(self, url: str) -> str:
        return _IN_URL.sub(lambda at: (at[1] or "") + quote(self._read((at[1] or "url=")[:-1]), safe=""), url)

    def _step(self, index: int, step: Step) -> Step:
        anchor, field = step.anchor, label_of(step.anchor) if step.anchor else "keys"
        if anchor and (withheld := [key for key in _SHOWN if getattr(anchor, key, None) == PLACEHOLDER]):
            anchor, field = replace(anchor, **dict.fromkeys(withheld, self._read(f"target_{index}"))), f"step_{index}"
        args = step.args | {key: self._read(field) for key in TYPED if step.args.get(key) == PLACEHOLDER}
        if "url" in args:
            args["url"] = self._url(args["url"])
        expect = claim_to_judge(step.expect) or (step.expect and p.SettledClaim())
        return replace(step, anchor=anchor, args=args, expect=expect)
