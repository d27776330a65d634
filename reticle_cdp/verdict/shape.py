"""What can be told of a claim from its form alone."""

from itertools import product
from typing import Any

import msgspec
from msgspec.structs import replace

from ..model import predicates as p
from ..model.proof.verdicts import Grade
from ..model.support.printing import clip
from ..model.support.secrets import REDACTED, mask_under
from .page_claims import is_closed
from .questions import questions_of
from .values import MISSING, count_fits, is_capped

_MOST_VARIABLES = 10
_GRADES: dict[type, Grade] = {
    p.SignalClaim: Grade.SIGNAL,
    p.NetClaim: Grade.NET,
    p.NetSide: Grade.NET,
    p.SignalSide: Grade.SIGNAL,
    p.StreamClaim: Grade.NET,
    p.DownloadClaim: Grade.NET,
    p.StateClaim: Grade.STATE,
    p.StateSide: Grade.STATE,
    p.StorageClaim: Grade.STATE,
    p.RouteClaim: Grade.STATE,
    p.SettledClaim: Grade.NONE,
}


def declares_nothing(predicate: p.Predicate | None) -> bool:
    return all(isinstance(leaf, p.SettledClaim) for leaf in p.leaves(predicate))


def reads_page(leaf: p.Leaf) -> bool:
    return isinstance(leaf, p.PageClaim) and bool(questions_of(leaf))


def grade_of(predicate: p.Predicate | None) -> Grade:
    """The strongest part of an `allOf`, and the weakest of an `anyOf`, since that may be the one that held."""
    order = list(Grade).index
    if predicate is None:
        return Grade.NONE
    if isinstance(predicate, p.Not):
        return grade_of(predicate.predicate)
    if isinstance(predicate, p.AllOf | p.AnyOf):
        return (min if isinstance(predicate, p.AllOf) else max)(map(grade_of, predicate.predicates), key=order)
    parts = (predicate.left, predicate.right) if isinstance(predicate, p.CompareClaim) else (predicate,)
    return min((_GRADES.get(type(part), Grade.PRESENCE) for part in parts), key=order)


def holds_only_absences(predicate: p.Predicate | None) -> bool:
    def is_absence(leaf: p.Leaf) -> bool:
        if isinstance(leaf, p.NetClaim | p.SignalClaim | p.StreamClaim) or (
            isinstance(leaf, p.ElementClaim) and not leaf.absent
        ):
            return count_fits(0, leaf.count)
        return isinstance(leaf, p.PerfClaim) or is_closed(leaf) or (isinstance(leaf, p.ConsoleClaim) and leaf.absent)

    parts = [(leaf, positive) for leaf, positive in p.signed_leaves(predicate) if not isinstance(leaf, p.SettledClaim)]
    # Losing focus is a consequence, though only focus changes.
    about_focus = any(isinstance(leaf, p.ElementClaim) and leaf.state == "focused" for leaf, _ in parts)
    return bool(parts) and not about_focus and all(is_absence(leaf) == positive for leaf, positive in parts)


def cannot_fail(predicate: p.Predicate) -> bool:
    """Whether it is true for every truth of its parts."""
    variables = list({literal[0] for leaf in p.leaves(predicate) if not isinstance(literal := _literal(leaf), bool)})
    if len(variables) > _MOST_VARIABLES:
        return _truth(predicate, {}) is True
    rows = product((False, True), repeat=len(variables))
    return all(_truth(predicate, dict(zip(variables, row, strict=True))) for row in rows)


def _truth(predicate: p.Predicate, row: dict[bytes, bool]) -> bool | None:
    if isinstance(predicate, p.Not):
        inner = _truth(predicate.predicate, row)
        return None if inner is None else not inner
    if isinstance(predicate, p.AllOf | p.AnyOf):
        decisive = isinstance(predicate, p.AnyOf)
        parts = [_truth(part, row) for part in predicate.predicates]
        return decisive if decisive in parts else None if None in parts else not decisive
    literal = _literal(predicate)
    if isinstance(literal, bool):
        return literal
    return row[literal[0]] == literal[1] if literal[0] in row else None


def _literal(leaf: p.Leaf) -> bool | tuple[bytes, bool]:
    """A constant, or a variable and whether the leaf affirms it."""
    count = getattr(leaf, "count", None)
    if isinstance(leaf, p.SettledClaim) or (count is not None and not is_capped(count) and count_fits(0, count)):
        return True
    if isinstance(leaf, p.TextClaim) and not leaf.contains.strip():
        return not leaf.absent
    if isinstance(leaf, p.CompareClaim) and leaf.left == leaf.right:
        return True
    if getattr(leaf, "absent", False):
        return msgspec.json.encode(replace(leaf, absent=False)), False
    if count == 0:
        return msgspec.json.encode(replace(leaf, count=None)), False
    return msgspec.json.encode(leaf), True


def in_words(predicate: p.Predicate) -> str:
    """The claim, compactly, with no secret that it expects."""
    if isinstance(predicate, p.Not):
        return f"not({in_words(predicate.predicate)})"
    if isinstance(predicate, p.AllOf | p.AnyOf):
        return clip(f"{predicate.__struct_config__.tag}({', '.join(map(in_words, predicate.predicates))})", 600)
    fields: dict[str, Any] = msgspec.to_builtins(predicate)
    if isinstance(predicate, p.StorageClaim) and predicate.equals is not MISSING:
        fields["equals"] = REDACTED if predicate.area == "cookies" else mask_under(predicate.key, predicate.equals)
    if isinstance(predicate, p.StateClaim):
        fields |= {name: mask_under(predicate.path, fields[name]) for name in ("equals", "satisfies") if name in fields}
    kind = fields.pop("kind")
    return clip(f"{kind} {msgspec.json.encode(fields).decode()}", 300)
