"""Paths into values, and matching them against what a claim expects."""

import json
import math
import operator
import re
from typing import Any

from ..model.matchers import ANYTHING, is_number, is_operators
from ..model.support.printing import clip
from ..model.support.secrets import mask_under
from ..protocols.text import MISSING as MISSING
from ..protocols.text import Text as Text
from ..protocols.text import parse_json as parse_json

_DECIMAL = re.compile(r"-?(?:0|[1-9]\d{0,14})\.\d{1,15}", re.ASCII)
_ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


def at_path(value: Any, path: str) -> Any:
    if isinstance(value, dict) and path in value:
        return value[path]
    for key in re.findall(r"[^.\[\]]+", path):
        if isinstance(value, Text) and key != "length":
            value = parse_json(str(value))
        if isinstance(value, dict):
            value = value.get(key, MISSING)
        elif isinstance(value, list | str) and key == "length":
            value = len(value)
        elif isinstance(value, list) and key.isdecimal() and len(key) < 10 and int(key) < len(value):
            value = value[int(key)]
        else:
            return MISSING
    return value


def same(left: Any, right: Any) -> bool:
    """Equality as JSON has it, where `true` is not 1."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same(item, right[key]) for key, item in left.items())
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right))
    return isinstance(left, bool) == isinstance(right, bool) and bool(left == right)


def matches(actual: Any, expected: Any) -> bool:
    if actual is MISSING:
        return False
    if expected == ANYTHING:
        return actual is not None
    if is_operators(expected):
        return all(_satisfies(actual, name, operand) for name, operand in expected.items())
    if isinstance(actual, Text) and not isinstance(expected, str):
        return matches(parse_json(str(actual)), expected)
    if isinstance(expected, dict) and isinstance(actual, dict):
        return actual.keys() == expected.keys() and all(matches(actual[key], expected[key]) for key in expected)
    if isinstance(expected, list) and isinstance(actual, list):
        return len(actual) == len(expected) and all(map(matches, actual, expected))
    # 0.1 + 0.2 is not quite 0.3.
    if isinstance(actual, float) and isinstance(expected, float) and not expected.is_integer():
        return math.isclose(actual, expected, rel_tol=1e-15)
    return same(actual, expected)


def _satisfies(actual: Any, name: str, operand: Any) -> bool:
    if name == "$contains" and isinstance(actual, str) and isinstance(operand, str):
        return operand in actual
    if isinstance(actual, Text):
        parsed = parse_json(str(actual))
        actual = parsed if isinstance(parsed, list) or name != "$length" else actual
    if name == "$contains":
        return isinstance(actual, list) and any(matches(item, operand) for item in actual)
    if name == "$length":
        return isinstance(actual, list | str) and count_fits(len(actual), operand)
    return is_number(actual) and bool(_ORDERINGS[name](actual, operand))


def mismatch(value: Any, wanted: dict[str, Any]) -> str | None:
    """The first of the dotted paths that does not match, in words."""
    for path, expected in wanted.items():
        actual = at_path(value, path)
        # Django, Rails and Prisma send a decimal as a string.
        is_decimal = isinstance(actual, str) and _DECIMAL.fullmatch(actual)
        if not (matches(actual, expected) or (is_decimal and matches(float(actual), expected))):
            return f"{path} is {show(actual, path)}"
    return None


def count_fits(number: int, count: Any) -> bool:
    return number > 0 if count is None or count == ANYTHING else matches(number, count)


def exceeds(number: int, count: Any) -> bool:
    """Whether no larger number can fit either."""
    if isinstance(count, dict):
        return any(not _ORDERINGS[name](number, count[name]) for name in ("$lt", "$lte") if name in count)
    return is_number(count) and number > count


def is_capped(count: Any) -> bool:
    return is_number(count) or (isinstance(count, dict) and ("$lt" in count or "$lte" in count))


def show(value: Any, under: str = "", limit: int = 160) -> str:
    if value is MISSING:
        return "missing"
    text = json.dumps(mask_under(under, value), ensure_ascii=False, separators=(",", ":"))
    return clip(text, limit).encode(errors="replace").decode()
