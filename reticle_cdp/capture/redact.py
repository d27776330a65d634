"""Masks secrets in whatever leaves the daemon."""

import json
import re
from typing import Any
from urllib.parse import quote, quote_plus

from ..model.secrets import REDACTED, SECRET_WORDS, is_secret_key, mask_strings

MOST_SECRETS = 200
SHORTEST_SECRET = 4
# Our own vocabulary, which a password that happens to be a common word must not garble.
_STRUCTURAL = frozenset({
    "verified", "verifiedReason", "code", "kind", "ref", "role", "sessionId", "actionId", "status", "state", "grade",
    "attribution", "tool", "action", "mode", "level", "was", "now", "image", "recovery", "advice", "detail",
})  # fmt: skip
_KEY = rf"(?:{SECRET_WORDS})[\w.\-\[\]%]{{0,40}}"
# The quote opens a value, rather than closing a label such as "Password:".
_OPENS = r"(?![\s,.;)\]}]|\\n)"
_WORTH_A_LOOK = re.compile(rf"{SECRET_WORDS}|://[^/\s]*@|bearer |eyJ", re.IGNORECASE)
_RULES = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"(://)[^/\s@\"]{1,300}@", rf"\1{REDACTED}@"),
        (r"\b(bearer )[\w.~+/=-]{8,}", rf"\1{REDACTED}"),
        (r"\beyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]*", REDACTED),
        # A multipart field, whose value follows a blank line.
        (rf'({_KEY}\\?"(?:\r\n|\\r\\n){{2}})(?:(?!\r\n|\\r\\n).)+', rf"\1{REDACTED}"),
        # JSON inside a JSON string, then plain JSON or a printed object. A cut may have taken the closing quote.
        (rf'({_KEY}(?:\\" ?: ?\[?\\"|: ?\[?\\"{_OPENS}))(?:(?!\\").)+', rf"\1{REDACTED}"),
        (rf"""({_KEY}(?:["'] ?: ?\[?"| ?[:=] ?\[?"{_OPENS}))(?:[^"\\\n]|\\.)+""", rf"\1{REDACTED}"),
        (rf"""({_KEY}["']? ?[:=] ?\[?'{_OPENS})[^'\n]+""", rf"\1{REDACTED}"),
        (rf"({_KEY}%22%3A%22)(?:(?!%22)[^&\s])+", rf"\1{REDACTED}"),
        (rf"""({_KEY}(?:=|%3D))(?!\[REDACTED)[^&\s"'#\\]+""", rf"\1{REDACTED}"),
        # After a bare colon only what looks like a credential, so that "Password: required" stays readable.
        (rf"""({_KEY}: ?(?:basic )?)(?=[^\s"',;]{{0,80}}[\d_=-])[\w.~+/=!@#$%^*-]{{6,}}""", rf"\1{REDACTED}"),
    )
]
_NESTED = re.compile(rf'{_KEY}"\s?:\s?[\[{{]', re.IGNORECASE)


class Redactor:
    """Masks by key, by shape, and by the values that it has been told are secret."""

    def __init__(self) -> None:
        self._known: dict[str, None] = {}
        self._pattern: re.Pattern[str] | None = None

    def remember(self, secret: str) -> None:
        if len(secret) < SHORTEST_SECRET or secret in self._known:
            return
        self._known[secret] = None
        if len(self._known) > MOST_SECRETS:
            del self._known[next(iter(self._known))]
        forms = {form for known in self._known for form in _spellings(known)}
        self._pattern = re.compile("|".join(map(_as_word, sorted(forms, key=len, reverse=True))))

    def knows(self, text: str) -> bool:
        return self._pattern is not None and self._pattern.search(text) is not None

    def value(self, value: Any) -> Any:
        """A masked copy of decoded JSON."""
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, dict):
            return {key: self._entry(key, item) for key, item in value.items()}
        return [self.value(item) for item in value] if isinstance(value, list | tuple) else value

    def _entry(self, key: str, item: Any) -> Any:
        if key == "image" or (key in _STRUCTURAL and isinstance(item, str) and item not in self._known):
            return item if key == "image" else self._by_shape(item)
        return mask_strings(item) if is_secret_key(key) else self.value(item)

    def text(self, text: str) -> str:
        return self._by_shape(self._pattern.sub(REDACTED, text) if self._pattern else text)

    def _by_shape(self, text: str) -> str:
        if not _WORTH_A_LOOK.search(text):
            return text
        text = _mask_nested(text)
        for pattern, replacement in _RULES:
            text = pattern.sub(replacement, text)
        return text


def _spellings(secret: str) -> set[str]:
    return {secret, quote(secret, safe=""), quote_plus(secret), json.dumps(secret, ensure_ascii=False)[1:-1]}


def _as_word(form: str) -> str:
    """A short secret is masked only where it stands alone, or `test` would eat `latest`."""
    return re.escape(form) if len(form) >= 8 else rf"(?<![^\W_]){re.escape(form)}(?![^\W_])"


def _mask_nested(text: str) -> str:
    """In JSON text, mask the strings inside an array or object that stands under a secret key."""
    pieces, position = [], 0
    while match := _NESTED.search(text, position):
        pieces.append(text[position : match.end()])
        position, depth = match.end(), 1
        for token in re.compile(r'"(?:[^"\\]|\\.)*"?(\s?:)?|[\[\]{}]|[^"\[\]{}]+').finditer(text, position):
            depth += (token[0] in "[{") - (token[0] in "]}")
            pieces.append(f'"{REDACTED}"' if token[0].startswith('"') and not token[1] else token[0])
            position = token.end()
            if not depth:
                break
    return "".join(pieces) + text[position:]
