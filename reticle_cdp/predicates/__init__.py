"""One module for each kind of predicate, found by being in this folder; and the three that combine others."""

import operator
import pkgutil
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from importlib import import_module
from typing import TYPE_CHECKING, Annotated, ClassVar

from msgspec import Meta

from ..claims.claim import Claim, leaves
from ..claims.outcome import Outcome, once_settled
from ..model.proof.evidence import Evidence
from ..model.proof.verdicts import Grade, Reason
from ..model.support.printing import clip

MAX_PARTS = 100
_BY_STRENGTH = list(Grade)
# A claim that cannot be asked of this page is neither proved nor refuted by its other parts failing.
_UNASKABLE = (Reason.CAPABILITY_ABSENT, Reason.INCONCLUSIVE)


class Group(Claim):
    decisive: ClassVar[bool]
    """One part with this truth settles the whole."""

    aliases: ClassVar[dict[str, str]] = {"of": "predicates"}

    predicates: Annotated[list["Predicate"], Meta(min_length=1)]

    def __post_init__(self) -> None:
        if len(leaves(self)) > MAX_PARTS:
            raise ValueError(f"a predicate has at most {MAX_PARTS} parts")

    def judge(self, evidence: Evidence, positive: bool = True) -> Outcome:
        decisive, parts = self.decisive, [part.judge(evidence, positive) for part in self.predicates]
        deciding = [part for part in parts if part.truth is decisive]
        if deciding and decisive:
            return min(deciding, key=lambda part: (bool(part.doubts), bool(part.reverted), not part.firm))
        unsure = [part for part in parts if part.truth is None]
        chosen = sorted(deciding, key=lambda part: not part.firm) or unsure or parts
        doubts = {reason: why for part in reversed(parts) for reason, why in part.doubts.items()}
        return Outcome(
            truth=decisive if deciding else None if unsure else not decisive,
            said=tuple(phrase for part in chosen for phrase in part.said),
            firm=any(part.firm for part in deciding) if deciding else all(part.firm for part in parts),
            doubts={reason: why for reason, why in doubts.items() if not deciding or reason in _UNASKABLE},
            loss=next((part.loss for part in chosen if part.loss), None),
            advice=next((part.advice for part in chosen if part.advice), None),
            witnesses=tuple(seq for part in chosen for seq in part.witnesses),
            reverted=tuple(phrase for part in chosen for phrase in part.reverted),
        )

    def overall_grade(self) -> Grade:
        """The strongest part of an `allOf`, and the weakest of an `anyOf`, since that may be the one that held."""
        return (max if self.decisive else min)((p.overall_grade() for p in self.predicates), key=_BY_STRENGTH.index)

    def in_words(self) -> str:
        return clip(f"{self.__struct_config__.tag}({', '.join(part.in_words() for part in self.predicates)})", 600)

    def signed_leaves(self, positive: bool) -> Iterator[tuple[Claim, bool]]:
        return (leaf for part in self.predicates for leaf in part.signed_leaves(positive))


class AllOf(Group, tag="allOf"):
    decisive = False


class AnyOf(Group, tag="anyOf"):
    decisive = True


class Not(Claim, tag="not"):
    aliases: ClassVar[dict[str, str]] = {"of": "predicate"}

    predicate: "Predicate"

    def judge(self, evidence: Evidence, positive: bool = True) -> Outcome:
        inner = self.predicate.judge(evidence, not positive)
        if inner.truth is None:
            return inner
        outcome = replace(inner, truth=not inner.truth)
        return outcome if inner.firm else once_settled(outcome, evidence)

    def overall_grade(self) -> Grade:
        return self.predicate.overall_grade()

    def in_words(self) -> str:
        return f"not({self.predicate.in_words()})"

    def signed_leaves(self, positive: bool) -> Iterator[tuple[Claim, bool]]:
        return self.predicate.signed_leaves(not positive)


def _discover() -> Iterator[type[Claim]]:
    for found in pkgutil.iter_modules(__path__):
        module = import_module(f"{__name__}.{found.name}")
        for value in vars(module).values():
            if isinstance(value, type) and issubclass(value, Claim) and value.__module__ == module.__name__:
                yield value


KINDS: tuple[type[Claim], ...] = (*_discover(), AllOf, AnyOf, Not)
# The decoder needs the union of the kinds. A type checker cannot follow discovery, so it is given their base.
if TYPE_CHECKING:
    Predicate = Claim
else:
    Predicate = reduce(operator.or_, KINDS)
