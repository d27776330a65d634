"""Three-valued truth, with the grounds for it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from ..model.proof.evidence import Channel, Coverage, Evidence
from ..model.proof.verdicts import Reason


@dataclass(frozen=True)
class Outcome:
    truth: bool | None
    said: tuple[str, ...]
    """What was seen, one phrase a deciding part."""
    firm: bool = False
    """More waiting cannot change the truth."""
    doubts: dict[Reason, str] = field(default_factory=dict)
    """Why it is undecided, by the verdict reason that each doubt leads to."""
    loss: Coverage | None = None
    witnesses: tuple[int, ...] = ()
    """The records that the truth rests on."""
    reverted: tuple[str, ...] = ()
    advice: str | None = None
    """The next step, where the usual one for its doubt would mislead."""


def undecided(reason: Reason, why: str, loss: Coverage | None = None, advice: str | None = None) -> Outcome:
    return Outcome(None, (why,), doubts={reason: why}, loss=loss, advice=advice)


def once_settled(outcome: Outcome, evidence: Evidence) -> Outcome:
    """A closed claim is true only once the action has settled."""
    if outcome.truth and not evidence.settled:
        return replace(undecided(Reason.UNSETTLED, "the page was still working at the deadline"), said=outcome.said)
    return outcome


def gap_in(evidence: Evidence, channels: Iterable[Channel]) -> Outcome | None:
    """The undecided outcome for a claim that needs all of these channels, if one of them is not whole."""
    for channel in channels:
        coverage = evidence.coverage_of(channel)
        if coverage is Coverage.UNAVAILABLE:
            return undecided(Reason.CAPABILITY_ABSENT, f"this page has offered no {channel}")
        if coverage is not Coverage.OBSERVED:
            return undecided(
                Reason.UNCLEAN_CAPTURE, f"some {channel} of the window were not kept ({coverage})", coverage
            )
    return None
