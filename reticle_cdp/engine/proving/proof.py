"""A verdict together with all that it rests on."""

from dataclasses import dataclass, field
from typing import Any

from ...actions.core.registry import Gesture
from ...browser.development.element_sources import Clues
from ...browser.dom.anchors import Anchored
from ...model.page.actions import Effect
from ...model.page.query import Element
from ...model.proof.evidence import Evidence
from ...model.proof.verdicts import Judgement
from ...predicates import Predicate


@dataclass(frozen=True)
class Observation:
    """The verdict on a window of events, and what else was seen in it."""

    judgement: Judgement
    evidence: Evidence
    long_timers: tuple[float, ...] = ()
    storage_changes: tuple[dict[str, Any], ...] = ()
    state_diffs: tuple[dict[str, Any], ...] = ()


@dataclass(frozen=True)
class ActionRecord:
    """One action: what was asked, on which element, and with what effect."""

    job: int
    gesture: Gesture
    effect: Effect
    url: str
    """Where the tab was beforehand."""
    element: Element | None = None
    secret: bool = False
    """What was typed is a secret."""
    anchor: Anchored | None = None
    drop_anchor: Anchored | None = None
    clues: Clues | None = None
    """What the page's framework knows of the element's source."""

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
    def judgement(self) -> Judgement:
        return self.observation.judgement

    @property
    def evidence(self) -> Evidence:
        return self.observation.evidence


@dataclass
class Anchoring:
    """While a tab is being recorded, each action there also finds an anchor that names its element in a flow."""

    wanted_by: dict[object, str] = field(default_factory=dict)
    """Each recording, and what `{{unique}}` stands for in it."""


def action_id(job: int) -> str:
    return f"a{job}"
