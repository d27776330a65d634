"""Text on its way to a terminal or a report."""

import re

# What JSON lets stand in a string, and a terminal obeys: DEL, the C1 controls, line separators and bidi controls.
_STEERING = re.compile("[\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """One line that can steer neither a terminal nor an XML parser."""
    return "".join(character if character.isprintable() else " " for character in text)


def printable_json(encoded: str) -> str:
    """The same JSON value, with every control character written as an escape."""
    return _STEERING.sub(lambda found: f"\\u{ord(found[0]):04x}", encoded)


def clip(text: str, limit: int = 160) -> str:
    """The mark also lets the redactor know a secret that was cut short."""
    return text if len(text) <= limit else text[:limit] + "…"
