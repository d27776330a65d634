"""Keeps secrets out of flow files. `resolving.py` puts them back for a replay."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...capture.redact import Redactor, is_common_word
from ...claims.values import count_fits, is_capped
from ...model.matchers import ANYTHING, ORDERINGS, is_number
from ...model.page.query import SELECTORS
from ...model.support.secrets import REDACTED, is_secret_key
from ...model.wire import Json
from ...workspace.formats.anchors import Anchor, anchor_json
from ...workspace.formats.flow import PLACEHOLDER

TYPED = ("value", "text", "promptText", "content")
# A shorter secret inside a longer text is taken for a coincidence, like the PIN 1234 in 1234 High Street.
SHORTEST_EMBEDDED = 6
SHORTEST_NUMBER = 3
# The fields of a claim that hold literal text, where `"*"` is not a wildcard.
TEXTS = ("contains", "urlContains", "bodyContains", "requestBodyContains", "nameContains", "value", "text")
_MATCHERS = ("bodyMatches", "requestBodyMatches", "dataMatches", "equals")
_CSS = ("css", "scope", "target")
_IN_CSS = re.compile(r""""([^"]*)"|'([^']*)'|([\w-]+)""")
_LOOSER = "A claim names a secret, which is not saved, so its replay checks less than was recorded."
_STRICTER = "A claim denies a secret, which is not saved, so its replay denies any value in that place."


def holds_secret(text: str, redactor: Redactor) -> bool:
    masked = redactor.text(text)
    return masked == REDACTED or len(text) - len(masked.replace(REDACTED, "")) >= SHORTEST_EMBEDDED


def _shows_secret(key: str, value: Any, redactor: Redactor) -> bool:
    """One common word in a name is a coincidence: the password may be `admin`, and so may a link's text."""
    if not isinstance(value, str) or key in ("kind", "role", "component"):
        return False
    # Check each name in a selector by itself, or `[type=password][name=current]` would look like a credential.
    names = list(map("".join, _IN_CSS.findall(value))) if key in _CSS else [value]
    return any(not is_common_word(name) and holds_secret(name, redactor) for name in names)


def url_to_save(url: str, redactor: Redactor) -> str:
    path, mark, _ = url.partition("?")
    # The path can be what tells that a parameter is a secret, as with an OAuth callback's code.
    query = redactor.text(url).partition("?")[2]
    path = redactor.text(path) if holds_secret(path, redactor) else path
    return (path + mark + query).replace(REDACTED, PLACEHOLDER)


def query_to_save(query: Json, redactor: Redactor) -> Json:
    """A control may show a secret in its name, or carry one in its test id."""

    def saved(key: str, value: Any) -> Any:
        if isinstance(value, dict):  # A scope that is a query.
            return query_to_save(value, redactor)
        return PLACEHOLDER if _shows_secret(key, value, redactor) else value

    return {key: saved(key, value) for key, value in query.items()}


def anchor_to_save(anchor: Anchor, redactor: Redactor) -> Json:
    return query_to_save(anchor_json(anchor), redactor)


def denies(leaf: Json) -> bool:
    """Whether it is met when nothing matches."""
    return bool(leaf.get("absent")) or count_fits(0, leaf.get("count"))


def may_loosen(leaf: Json, key: str) -> bool:
    """Whether a leaf that affirms still claims something, and nothing new, without this field."""
    if leaf["kind"] == "element":
        rest = (leaf["query"].keys() - {key}) & {*SELECTORS, "scope"}
        # A value is asked of the element once it is found; any other field decides which is the `nth`.
        same_element = key == "value" or ("nth" not in leaf["query"] and rest != {"scope"})
        return bool(rest) and same_element and not is_capped(leaf.get("count"))
    return leaf["kind"] == "net" or (leaf["kind"] != "text" and not is_capped(leaf.get("count")))


def claim_to_save(claim: Json, redactor: Redactor, typed: set[str], warn: Callable[[str], None]) -> Json:
    """The claim's JSON with `"*"` for each secret. `typed` also holds those too short for the redactor.

    Where a replay would take `"*"` for something else, the placeholder stands instead, and the flow cannot pass.
    """

    def part(node: Json, positive: bool) -> Json:
        if "predicate" in node:
            return node | {"predicate": part(node["predicate"], not positive)}
        if "predicates" in node:
            return node | {"predicates": [part(one, positive) for one in node["predicates"]]}
        return _Leaf(node, positive, redactor, typed, warn).saved()

    return part(claim, True)


@dataclass
class _Leaf:
    leaf: Json
    positive: bool
    redactor: Redactor
    typed: set[str]
    warn: Callable[[str], None]

    @property
    def _affirms(self) -> bool:
        return self.positive and not denies(self.leaf)

    def saved(self) -> Json:
        leaf = self.leaf
        secret = leaf.get("area") == "cookies" or is_secret_key(leaf.get("path") or leaf.get("key") or "")
        by_pathname = leaf["kind"] == "route" and self._affirms and "contains" not in leaf
        if by_pathname and holds_secret(leaf.get("pathname", ""), self.redactor):
            leaf = dict(leaf)
            leaf["contains"] = leaf.pop("pathname")
        saved = self._fields(leaf, secret)
        # A URL claim has no wildcard, so each part after a secret becomes a claim of its own.
        key = "contains" if leaf["kind"] == "route" else "urlContains"
        _, *rest = url_to_save(leaf.get(key, ""), self.redactor).split(PLACEHOLDER)
        alike = {name: leaf[name] for name in ("kind", "method", "direction") if name in leaf}
        others = [alike | {key: piece} for piece in rest if piece.strip("/&?#")] if self._affirms else []
        return {"kind": "allOf", "predicates": [saved, *others]} if others else saved

    def _fields(self, node: Json, secret: bool) -> Json:
        saved: Json = {}
        for key, value in node.items():
            if key in _MATCHERS or key == "values":
                saved[key] = self._matcher(value, secret)
                if not self._affirms and key != "values" and saved[key] != value:
                    self.warn(_STRICTER)
            elif key == "scope" and isinstance(value, dict):
                # A "*" in a scope would match nothing, so an absence would pass.
                saved[key] = query_to_save(value, self.redactor)
            elif isinstance(value, dict):
                saved[key] = self._fields(value, secret)
            elif key == "urlContains" or (key == "contains" and node.get("kind") == "route"):
                saved[key] = self._url(value)
            elif key in TEXTS:
                saved[key] = self._text(key, value)
            elif key == "pattern" and self._is_secret(value.replace("\\", "")):
                self.warn(_LOOSER)
                return {"property": "nonEmpty"} if self._affirms else node | {key: PLACEHOLDER}
            elif not _shows_secret(key, value, self.redactor):
                saved[key] = value
            elif key == "name" and self._affirms and "role" in node and may_loosen(self.leaf, key):
                self.warn(_LOOSER)
            else:
                saved[key] = PLACEHOLDER
        return saved

    def _is_secret(self, text: str) -> bool:
        return text in self.typed or holds_secret(text, self.redactor)

    def _matcher(self, value: Any, secret: bool) -> Any:
        if isinstance(value, list | tuple):
            return [self._matcher(item, secret) for item in value]
        if isinstance(value, dict):
            masked = {
                PLACEHOLDER if _shows_secret("", key, self.redactor) else key: (
                    item if key in (*ORDERINGS, "$length") else self._matcher(item, secret or is_secret_key(key))
                )
                for key, item in value.items()
            }
            return ANYTHING if masked.get("$contains") == ANYTHING != value.get("$contains") else masked
        if is_number(value) and len(digits := str(value)) >= SHORTEST_NUMBER:
            return ANYTHING if any(text.lstrip("0") == digits for text in self.typed) else value
        return ANYTHING if isinstance(value, str) and value and (secret or self._is_secret(value)) else value

    def _url(self, url: str) -> str:
        head, hole, _ = url_to_save(url, self.redactor).partition(PLACEHOLDER)
        if hole and (head or self._affirms):
            self.warn(_LOOSER if self._affirms else _STRICTER)
        return self._star(url) if url and head in ("", ANYTHING) else head

    def _text(self, key: str, text: str) -> str:
        # In a body, a secret is also told by the key before it, however short it is.
        in_body = key.endswith("odyContains") and self.redactor.text(text) != text
        if not (in_body or self._is_secret(text) or text == ANYTHING):
            return text
        if self._affirms and text != ANYTHING and (text not in self.typed or may_loosen(self.leaf, key)):
            self.warn(_LOOSER)
        return self._star(text)

    def _star(self, text: str) -> str:
        """In a denial, a replay reads `"*"` as a secret that the flow types, and would deny the wrong text."""
        return ANYTHING if self._affirms or text in self.typed else PLACEHOLDER
