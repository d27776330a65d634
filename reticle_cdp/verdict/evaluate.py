"""A predicate's truth, in three values."""

from dataclasses import replace
from typing import assert_never

from ..model import predicates as p
from ..model.proof.evidence import Evidence
from ..model.proof.facts import Reading
from ..model.proof.verdicts import Reason
from . import event_claims
from .compare import judge_compare
from .net_claims import judge_net
from .outcome import Outcome, once_settled
from .page_claims import ReadClaim, judge_on, judge_perf, over_time

# A claim that cannot be asked of this page is neither proved nor refuted by its other parts failing.
_UNASKABLE = (Reason.CAPABILITY_ABSENT, Reason.INCONCLUSIVE)


def evaluate(predicate: p.Predicate, evidence: Evidence, positive: bool = True) -> Outcome:
    if isinstance(predicate, p.Not):
        return _negate(evaluate(predicate.predicate, evidence, not positive), evidence)
    if isinstance(predicate, p.AllOf | p.AnyOf):
        parts = [evaluate(part, evidence, positive) for part in predicate.predicates]
        return _join(parts, decisive=isinstance(predicate, p.AnyOf))
    return _leaf(predicate, evidence, positive)


def _negate(inner: Outcome, evidence: Evidence) -> Outcome:
    if inner.truth is None:
        return inner
    outcome = replace(inner, truth=not inner.truth)
    return outcome if inner.firm else once_settled(outcome, evidence)


def _join(parts: list[Outcome], decisive: bool) -> Outcome:
    """One part with the decisive value settles the whole: true for `anyOf`, false for `allOf`."""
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
        witnesses=tuple(seq for part in chosen for seq in part.witnesses),
        reverted=tuple(phrase for part in chosen for phrase in part.reverted),
    )


def _leaf(claim: p.Leaf, evidence: Evidence, positive: bool) -> Outcome:
    match claim:
        case p.ElementClaim() | p.TextClaim() | p.StateClaim() | p.StorageClaim() | p.CompareClaim():
            return _read(claim, evidence, positive)
        case p.NetClaim():
            return judge_net(claim, evidence)
        case p.ConsoleClaim():
            return event_claims.judge_console(claim, evidence)
        case p.RouteClaim():
            return event_claims.judge_route(claim, evidence, positive)
        case p.SignalClaim():
            return event_claims.judge_signal(claim, evidence)
        case p.StreamClaim():
            return event_claims.judge_stream(claim, evidence)
        case p.AnimationClaim():
            return event_claims.judge_animation(claim, evidence)
        case p.DownloadClaim():
            return event_claims.judge_download(claim, evidence)
        case p.PerfClaim():
            return judge_perf(claim, evidence)
        case p.SettledClaim():
            if evidence.quiet_ms < claim.quiet_ms:
                return Outcome(
                    None, ("not quiet",), doubts={Reason.UNSETTLED: f"the page was never quiet for {claim.quiet_ms} ms"}
                )
            return once_settled(Outcome(True, ("settled",)), evidence)
    assert_never(claim)


def _read(claim: ReadClaim | p.CompareClaim, evidence: Evidence, positive: bool) -> Outcome:
    def on(reading: Reading) -> Outcome:
        if isinstance(claim, p.CompareClaim):
            return judge_compare(claim, reading, evidence)
        return judge_on(claim, reading, evidence)

    return over_time(claim, on, evidence, positive)
