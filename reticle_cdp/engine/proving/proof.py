"""A verdict together with all that it rests on."""

from dataclasses import dataclass, field
from typing import Any

from ...browser.development.element_sources import Clues
from ...model.page.actions import Effect, Gesture
from ...model.page.query import Element, Query
from ...model.predicates import Predicate
from ...model.proof.evidence import Evidence
from ...model.proof.verdicts import Judgement


@dataclass(frozen=True)
class Observation:
    """How a window ended."""

    judgement: Judgement
    evidence: Evidence
    long_timers: tuple[float, ...] = ()
    storage_changes: tuple[dict[str, Any], ...] = ()
    state_diffs: tuple[dict[str, Any], ...] = ()


@dataclass(frozen=True)
class ActionRecord:
    """What was done to the page."""

    job: int
    gesture: Gesture
    effect: Effect
    url: str
    """Where the tab was beforehand."""
    element: Element | None = None
    secret: bool = False
    """What was typed is a secret."""
    anchor: Query | None = None
    drop_anchor: Query | None = None
    clues: Clues | None = None
    """To the element's source, on a page with a framework."""

    @property
    def action_id(self) -> str:
        return action_id(self.job)


@dataclass(frozen=True)
class Proof:
    predicate: Predicate | None
    observation: Observation
    action: ActionRecord | None = None
    """None for an assert."""
    source: str | None = None
    """The line to open, if it failed."""

    @property
    def deed(self) -> ActionRecord | None:  # TEMPORARY
        return self.action

    @property
    def judgement(self) -> Judgement:
        return self.observation.judgement

    @property
    def evidence(self) -> Evidence:
        return self.observation.evidence


@dataclass
class Anchoring:
    """While anything in a tab wants them, each action there also works out a lasting anchor for its element."""

    wanted_by: set[object] = field(default_factory=set)


Deed = ActionRecord  # TEMPORARY


def action_id(job: int) -> str:
    return f"a{job}"
