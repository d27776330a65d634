"""What a finished call says of the app: its verdict and its defects. Pure, and blind to what came before."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from msgspec.structs import replace

from ..model.flows.runs import FlowStatus
from ..model.proof.verdicts import Judgement, Reason, Tier, Verified
from ..model.wire import Json
from ..tools.driving.act import Sequence as Steps
from ..tools.driving.verdict_results import Asserted, Proved
from ..tools.exploring.crawl import Crawled
from ..tools.flows.runs import RunAnswer
from ..tools.flows.saved import Replayed
from ..tools.flows.verify import Suite


class Defect(StrEnum):
    """The kinds of finding that are neither a contradiction nor a crawl's anomaly."""

    ASSERTION_FAILED = "assertion-failed"
    FLOW_FAILED = "flow-failed"
    PASS_REVISED = "pass-revised"


class Finding(NamedTuple):
    kind: str
    tier: Tier | None = None


class Verdict(NamedTuple):
    verified: Verified
    reason: Reason | None = None
    """A suite has no one clause behind it."""
    failed_flows: int = 0


def verdict_in(result: Any) -> Verdict | None:
    match result:
        case Proved() | Asserted() | Steps():
            return Verdict(result.verified, result.verified_reason)
        case Replayed():
            return Verdict(result.verified, None, int(result.verified is Verified.NO))
        case Suite():
            return Verdict(result.verified, None, result.failed)
        case RunAnswer(run=run):
            return Verdict(run.verdict.status.verified, None, run.count(FlowStatus.FAIL))
    return None


def judged_in_step(judgement: Judgement, args: Any) -> list[Judgement]:
    """A flow's `success` looks back over its steps, which have answered for their own writes: only its claim counts."""
    if getattr(args, "since", None) is None:
        return [judgement]
    return [replace(judgement, contradictions=())] if judgement.reason is Reason.ASSERTION_FAILED else []


def findings_in(result: Any, judgements: Sequence[Judgement]) -> Iterator[Finding]:
    """`judgements` are the call's own, or those of its steps."""
    if isinstance(result, Crawled):
        yield from (Finding(anomaly.kind) for anomaly in result.anomalies)
    if (verdict := verdict_in(result)) is None:
        return
    for judgement in judgements:
        found = [Finding(one.kind, one.kind.tier) for one in judgement.contradictions]
        yield from found
        # A claim that fails because a write did is one defect.
        if judgement.reason is Reason.ASSERTION_FAILED and all(one.tier is not Tier.NO for one in found):
            yield Finding(Defect.ASSERTION_FAILED, Tier.NO)
    # A flow ends at its first `no`, so the rest failed for a cause that no step's verdict shows.
    explained = sum(judgement.verified is Verified.NO for judgement in judgements)
    yield from [Finding(Defect.FLOW_FAILED, Tier.NO)] * (verdict.failed_flows - explained)


def corrections_in(result: Json) -> list[Finding]:
    tiers = (Tier.NO if one["now"] == Verified.NO else Tier.UNKNOWN for one in result.get("revised", ()))
    return [Finding(Defect.PASS_REVISED, tier) for tier in tiers]
