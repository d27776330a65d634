"""Add a member to JSON that may hold comments and trailing commas, changing none of what is there."""

import json
import re
from collections.abc import Sequence
from typing import Any

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*.*?\*/", re.DOTALL)
_STRING_OR_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[}}\]])")
_STRING_OR_BRACKET = re.compile(rf"({_STRING})(\s*:\s*)?|[{{}}\[\]]")


def parse(text: str) -> Any:
    """Raises `json.JSONDecodeError`, whose line is the text's own."""
    return json.loads(_plain(text))


def is_blank(text: str) -> bool:
    return not _plain(text).strip()


def add(text: str, path: Sequence[str], key: str | None, value: Any) -> str:
    """Put `value` last in the object, or with no `key` the array, that is at `path`, in the text's own style."""
    plain = _plain(text)
    opening = plain.index("{")
    for step in path:
        opening = _value_start(plain, opening, step)
    closing = json.JSONDecoder().raw_decode(plain, opening)[1] - 1
    newline = found[0] if (found := re.search(r"\r\n?|\n", text)) else "\n"
    unit = found[1] if (found := re.search(r'[\r\n]([ \t]+)"', text)) else "  "
    outer = unit * len(path)
    member = ("" if key is None else f"{json.dumps(key)}: ") + json.dumps(value, indent=unit)
    lines = "".join(newline + outer + unit + line for line in member.split("\n"))

    # The comma follows the last value, and the member follows any comment on that value.
    last = len(_blank_out(_STRING_OR_COMMENT, text)[:closing].rstrip())
    comma = "" if text[last - 1] in "{[," else ","
    end = len(text[:closing].rstrip())
    tail = text[end:] if newline in text[end:closing] else newline + outer + text[closing:]
    return text[:last] + comma + text[last:end] + lines + tail


def _plain(text: str) -> str:
    """Strict JSON in which everything keeps its position."""
    return _blank_out(_STRING_OR_TRAILING_COMMA, _blank_out(_STRING_OR_COMMENT, text))


def _blank_out(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)


def _value_start(plain: str, opening: int, key: str) -> int:
    """Where a key's value begins, in the object at `opening`. Of repeated keys the last counts, as for every reader."""
    depth = start = 0
    for token in _STRING_OR_BRACKET.finditer(plain, opening):
        if token[1] is None:
            depth += 1 if token[0] in "{[" else -1
            if depth == 0:
                break
        elif depth == 1 and token[2] and json.loads(token[1]) == key:
            start = token.end()
    return start
