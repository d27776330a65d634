"""The grammar of expected values: a literal, `"*"`, or an object of operators."""

import math
import re
from typing import Any

ANYTHING = "*"
ORDERINGS = ("$gt", "$gte", "$lt", "$lte")
OPERATORS = (*ORDERINGS, "$contains", "$length")
MAX_PATTERN_LENGTH = 500
MAX_PATTERN_REPEATS = 10_000


def is_operators(expected: Any) -> bool:
    return isinstance(expected, dict) and any(key.startswith("$") for key in expected)


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def check_matcher(expected: Any) -> None:
    if not is_operators(expected):
        inner = expected.values() if isinstance(expected, dict) else expected if isinstance(expected, list) else ()
        for item in inner:
            check_matcher(item)
        return
    for operator, operand in expected.items():
        if operator not in OPERATORS:
            raise ValueError(f"unknown operator `{operator:.40}`; valid: {', '.join(OPERATORS)}")
        if operator in ORDERINGS and not is_number(operand):
            raise ValueError(f"`{operator}` takes a number")
        if operator == "$length":
            check_count(operand)
        if operator == "$contains":
            check_matcher(operand)


def check_count(count: Any) -> None:
    if count is None or count == ANYTHING or (is_number(count) and count >= 0):
        return
    if not is_operators(count) or not set(count) <= set(ORDERINGS):
        raise ValueError(f'a count is a number from 0 up, "*", or an object of {", ".join(ORDERINGS)}')
    check_matcher(count)


def check_pattern(pattern: str) -> None:
    import regex

    # Counted repeats are unrolled when compiled, so nested ones multiply.
    repeats = math.prod(max(1, int(n)) for n in re.findall(r"\{\s*(\d+)", pattern[:MAX_PATTERN_LENGTH]))
    if len(pattern) > MAX_PATTERN_LENGTH or repeats > MAX_PATTERN_REPEATS:
        raise ValueError(f"a pattern has at most {MAX_PATTERN_LENGTH} characters and {MAX_PATTERN_REPEATS} repeats")
    try:
        regex.compile(pattern)
    except (regex.error, RecursionError) as error:
        raise ValueError(f"`pattern` is not a regular expression: {error}") from None
