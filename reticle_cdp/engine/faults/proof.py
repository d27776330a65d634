"""A proof with its fault trials. Callers that never ask for any need import no more than this."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...model.faults import Fault, Trial
from ...verdict.trials.summing import with_trials
from ..proving.proof import Proof


def contexts_for_trials(faults: list[Fault]) -> int:
    """How many contexts must be free, beside the session's own, for trials to run. More only make them faster."""
    return 1 if faults else 0


@dataclass(frozen=True, kw_only=True)
class TriedProof(Proof):
    """Its judgement takes the trials into account."""

    real: Proof
    """That of the real action alone."""
    trials: list[Trial]

    @classmethod
    def of(cls, real: Proof, trials: list[Trial], other_writes: Sequence[str] = ()) -> "TriedProof":
        observation = replace(real.observation, judgement=with_trials(real.judgement, trials, other_writes))
        return cls(real.predicate, observation, real.action, real.source, real=real, trials=trials)
