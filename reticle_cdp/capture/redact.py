"""Masks secrets in whatever leaves the daemon."""

import json
import re
from typing import Any
from urllib.parse import quote, quote_plus

from ..model.support.recent import Recent
from ..model.support.secrets import REDACTED, SECRET_WORDS, is_secret_key, mask_strings
from .secret_shapes import TOKEN_REQUEST_FIELDS, mask_shapes

MOST_SECRETS = 200
SHORTEST_SECRET = 4
LONGEST_SECRET = 1000
SHORTEST_COOKIE = 8
CUT = "…"
# We cut no text shorter than this, so a plain word before an earlier ellipsis is the page's own: "Loading…".
EARLIEST_CUT = 60
# Our own vocabulary, which a password that happens to be a common word must not garble.
_STRUCTURAL = frozenset({"verified", "code", "kind", "role", "name", "status", "grade", "action", "mode", "level"})
_SESSION_COOKIE = re.compile(rf"{SECRET_WORDS}|sess|sid|auth|jwt", re.IGNORECASE)


class Redactor:
    """Masks by key, by shape, and by the values that it has been told are secret."""

    def __init__(self) -> None:
        self._known: Recent[str, None] = Recent(MOST_SECRETS)
        self._cookies: Recent[str, str] = Recent(MOST_SECRETS)
        self._compiled: re.Pattern[str] | None = None
        self._by_head: dict[str, list[str]] | None = None

    def remember(self, secret: str) -> None:
        if SHORTEST_SECRET <= len(secret) <= LONGEST_SECRET and secret not in self._known:
            self._keep(self._known, secret, None)

    def remember_cookie(self, name: str, value: str) -> None:
        """A preference such as a time zone is masked only beside its name."""
        if SHORTEST_COOKIE <= len(value) <= LONGEST_SECRET and value not in self._cookies:
            self._keep(self._cookies, value, "" if _SESSION_COOKIE.search(name) else name + "=")

    def _keep(self, kept: Recent[str, Any], key: str, item: Any) -> None:
        kept.put(key, item)
        self._compiled = self._by_head = None

    @property
    def _pattern(self) -> re.Pattern[str] | None:
        if self._compiled is None and self._known:
            forms = {form for known in self._known for form in _spellings(known)}
            patterns = [_wherever_telling(form) for form in sorted(forms, key=len, reverse=True)]
            self._compiled = re.compile("|".join(patterns))
        return self._compiled

    @property
    def _heads(self) -> dict[str, list[str]]:
        """Each spelling that is masked wherever it stands, by its first characters."""
        if self._by_head is None:
            self._by_head = {}
            forms = {form for known in self._known if not is_common_word(known) for form in _spellings(known)}
            for form in forms | {value for value, label in self._cookies.items() if not label}:
                self._by_head.setdefault(form[:SHORTEST_SECRET], []).append(form)
        return self._by_head

    def value(self, value: Any) -> Any:
        """A masked copy of decoded JSON."""
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, dict):
            return self._object(value)
        return [self._item(item) for item in value] if isinstance(value, list | tuple) else value

    def _object(self, value: dict[str, Any]) -> dict[str, Any]:
        masked: dict[str, Any] = {}
        for key, item in value.items():
            # Nearly every key is a field's name, which is not worth a search.
            is_name = key.isalpha() and (key not in self._known or is_common_word(key))
            shown = key if is_name else self.text(key)
            masked[f"{shown} {len(masked)}" if shown in masked else shown] = self._entry(key, item)
        if "code" in masked and not TOKEN_REQUEST_FIELDS.isdisjoint(value):
            masked["code"] = mask_strings(masked["code"])
        return masked

    def _entry(self, key: str, item: Any) -> Any:
        if key in _STRUCTURAL and isinstance(item, str) and is_common_word(item):
            return item
        return mask_strings(self.value(item)) if is_secret_key(key) else self.value(item)

    def _item(self, item: Any) -> Any:
        if isinstance(item, list | tuple) and len(item) == 2 and isinstance(item[0], str) and is_secret_key(item[0]):
            return [self.text(item[0]), self._entry(*item)]
        return self.value(item)

    def text(self, text: str) -> str:
        if CUT in text and self._heads:
            *before, last = text.split(CUT)
            text = CUT.join([*map(self._mask_end, before), last])
        for value, label in self._cookies.items() if len(text) >= SHORTEST_COOKIE else ():
            if value in text:
                text = text.replace(label + value, label + REDACTED)
        return mask_shapes(self._pattern.sub(REDACTED, text) if self._pattern else text)

    def _mask_end(self, text: str) -> str:
        """Masks what a cut has left of a secret."""
        heads = self._heads
        for start in range(max(0, len(text) - LONGEST_SECRET), len(text) - SHORTEST_SECRET + 1):
            forms = heads.get(text[start : start + SHORTEST_SECRET])
            if forms and any(form.startswith(text[start:]) for form in forms):
                is_label = is_common_word(text[start:]) and len(text.rpartition("\n")[2]) < EARLIEST_CUT
                return text if is_label else text[:start] + REDACTED
        return text


def _spellings(secret: str) -> set[str]:
    return {secret, quote(secret, safe=""), quote_plus(secret), json.dumps(secret, ensure_ascii=False)[1:-1]}


def is_common_word(text: str) -> bool:
    return len(text) <= 8 and text.isalpha()


def _wherever_telling(form: str) -> str:
    """`admin` is masked only as a whole value, or links and paths would be garbled, and give it away by their holes."""
    literal = re.escape(form)
    if is_common_word(form):
        return rf'^{literal}$|(?:(?<=^")|(?<=[=:\[,]")|(?<=[=:,] ")){literal}(?=")|(?<==){literal}(?![^&\s"])'
    return literal if len(form) >= 8 else rf"(?<![^\W_]){literal}(?![^\W_])"
