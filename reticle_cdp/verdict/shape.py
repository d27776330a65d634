"""What can be told of a claim from its form alone."""

from itertools import product
from typing import Any

import msgspec
from msgspec.structs import replace

from ..claims.claim import Claim, leaves, signed_leaves
from ..claims.page import PageClaim
from ..model.proof.verdicts import Grade
from ..predicates import AllOf, AnyOf, Not, Predicate
from ..predicates.net import NetClaim
from ..predicates.settled import SettledClaim

_MOST_VARIABLES = 10


def declares_nothing(predicate: Predicate | None) -> bool:
    return all(leaf.grade is Grade.NONE for leaf in leaves(predicate))


def reads_page(leaf: Claim) -> bool:
    return isinstance(leaf, PageClaim) and bool(leaf.asked)


def holds_only_absences(predicate: Predicate | None) -> bool:
    parts = [(leaf, positive) for leaf, positive in signed_leaves(predicate) if not declares_nothing(leaf)]
    # Losing focus is a consequence, though only focus changes.
    return bool(parts) and all(leaf.is_absence() == positive and not leaf.is_about_focus() for leaf, positive in parts)


def claims_something_gone(predicate: Predicate | None) -> bool:
    """Whether a part of it holds because the page lacks something."""
    return any(leaf.needs_content(not positive) for leaf, positive in signed_leaves(predicate))


def holds_on_any_page(predicate: Predicate | None) -> bool:
    """A sign-in page meets every claim that asks only for a request, or for something to be gone."""
    return all(
        isinstance(leaf, NetClaim | SettledClaim) or leaf.needs_content(not positive)
        for leaf, positive in signed_leaves(predicate)
    )


def cannot_fail(predicate: Predicate) -> bool:
    """Whether it is true for every truth of its parts."""
    if isinstance(predicate, AllOf):
        return all(map(cannot_fail, predicate.predicates))
    if not isinstance(predicate, AnyOf | Not):
        return predicate.constant() is True
    variables = list({literal[0] for leaf in leaves(predicate) if not isinstance(literal := _literal(leaf), bool)})
    if len(variables) > _MOST_VARIABLES:
        return _truth(predicate, {}) is True
    rows = product((False, True), repeat=len(variables))
    return all(_truth(predicate, dict(zip(variables, row, strict=True))) for row in rows)


def _truth(predicate: Predicate, row: dict[bytes, bool]) -> bool | None:
    if isinstance(predicate, Not):
        inner = _truth(predicate.predicate, row)
        return None if inner is None else not inner
    if isinstance(predicate, AllOf | AnyOf):
        decisive = predicate.decisive
        parts = [_truth(part, row) for part in predicate.predicates]
        return decisive if decisive in parts else None if None in parts else not decisive
    literal = _literal(predicate)
    if isinstance(literal, bool):
        return literal
    return row[literal[0]] == literal[1] if literal[0] in row else None


def _literal(leaf: Any) -> bool | tuple[bytes, bool]:
    """A constant, or a variable and whether the leaf affirms it."""
    constant: bool | None = leaf.constant()
    if constant is not None:
        return constant
    if getattr(leaf, "absent", False):
        return msgspec.json.encode(replace(leaf, absent=False)), False
    if getattr(leaf, "count", None) == 0:
        return msgspec.json.encode(replace(leaf, count=None)), False
    return msgspec.json.encode(leaf), True
