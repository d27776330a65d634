"""What a finished call says of the app: its verdict and its defects. Pure, and blind to what came before."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ..model.verdicts import Judgement, Reason, Tier, Verified
from ..model.wire import Json
from ..telemetry.vocabulary import Defect


class Finding(NamedTuple):
    kind: str
    tier: Tier | None = None


def verdict_in(result: Any) -> Verified | None:
    verified = getattr(result, "verified", None)
    return Verified(verified) if verified else None


def findings_in(result: Any, judgements: Sequence[Judgement]) -> Iterator[Finding]:
    """`judgements` are the call's own, or those of its steps."""
    if verdict_in(result) is None:
        return
    for judgement in judgements:
        found = [Finding(one.kind, one.kind.tier) for one in judgement.contradictions]
        yield from found
        # A claim that fails because a write did is one defect.
        if judgement.reason is Reason.ASSERTION_FAILED and all(one.tier is not Tier.NO for one in found):
            yield Finding(Defect.ASSERTION_FAILED, Tier.NO)


def corrections_in(result: Json) -> list[Finding]:
    tiers = (Tier.NO if one["now"] == Verified.NO else Tier.UNKNOWN for one in result.get("revised", ()))
    return [Finding(Defect.PASS_REVISED, tier) for tier in tiers]
