"""What a finished call says of the app: its verdict and its defects. Pure: earlier calls play no part."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from ..engine.arguments import NowArgs
from ..engine.crawling import Crawled
from ..model.proof.verdicts import Judgement, Reason, Revision, Tier, Verified
from ..tools.driving.act import Sequence as Steps
from ..tools.driving.verdict_results import Asserted, Proved
from ..tools.exploring.audit import Audited
from ..tools.flows.faults import Trials
from ..tools.flows.runs import RunAnswer
from ..tools.flows.saved import Replayed
from ..tools.flows.verify import Suite
from ..workspace.formats.runs import FlowStatus


class DefectKind(StrEnum):
    """The kinds of defect that are neither a contradiction nor a crawl's anomaly."""

    ASSERTION_FAILED = "assertion-failed"
    FLOW_FAILED = "flow-failed"
    PASS_REVISED = "pass-revised"


class Defect(NamedTuple):
    kind: str
    tier: Tier | None = None


class Verdict(NamedTuple):
    verified: Verified
    reason: Reason | None = None
    """None for a replay or a suite, which has many verdicts."""
    failed_flows: int = 0


def verdict_in(result: Any) -> Verdict | None:
    match result:
        case Proved() | Asserted() | Steps():
            return Verdict(result.verified, result.verified_reason)
        case Audited() | Trials():
            return Verdict(result.verified, None)
        case Replayed():
            return Verdict(result.verified, None, int(result.verified is Verified.NO))
        case Suite():
            return Verdict(result.verified, None, result.failed)
        case RunAnswer(run=run):
            return Verdict(run.verdict.status.verified, None, run.count(FlowStatus.FAIL))
    return None


def judged_in_step(judgement: Judgement, args: Struct | None) -> list[Judgement]:
    """A flow's `success` covers steps whose contradictions were counted already, so only its own claim counts."""
    if not isinstance(args, NowArgs) or args.since is None:
        return [judgement]
    return [replace(judgement, contradictions=())] if judgement.reason is Reason.ASSERTION_FAILED else []


def defects_in(result: Any, judgements: Sequence[Judgement]) -> Iterator[Defect]:
    """`judgements` are the call's own, or those of its steps."""
    if isinstance(result, Crawled):
        yield from (Defect(anomaly.kind) for anomaly in result.anomalies)
    if (verdict := verdict_in(result)) is None:
        return
    for judgement in judgements:
        found = [Defect(one.kind, one.kind.tier) for one in judgement.contradictions]
        yield from found
        # A claim that fails because a write did is one defect.
        if judgement.reason is Reason.ASSERTION_FAILED and all(one.tier is not Tier.NO for one in found):
            yield Defect(DefectKind.ASSERTION_FAILED, Tier.NO)
    # A flow ends at its first `no`, so the rest failed for a cause that no step's verdict shows.
    explained = sum(judgement.verified is Verified.NO for judgement in judgements)
    yield from [Defect(DefectKind.FLOW_FAILED, Tier.NO)] * (verdict.failed_flows - explained)


def corrections_in(revisions: Sequence[Revision]) -> list[Defect]:
    return [Defect(DefectKind.PASS_REVISED, Tier.NO if one.now is Verified.NO else Tier.UNKNOWN) for one in revisions]
