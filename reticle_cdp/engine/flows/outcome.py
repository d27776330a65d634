"""The result of replaying one flow."""

import time
from dataclasses import dataclass, field
from typing import NamedTuple

from ...browser.storage.seeding import Seed
from ...browser.tab import Tab
from ...model.errors import ReticleError
from ...model.faults import Trial
from ...model.proof.events import Log, Request
from ...model.proof.evidence import Evidence
from ...model.proof.verdicts import Judgement, Verified
from ...predicates import Predicate
from ...verdict.trials import summing
from ...workspace.formats.anchors import ElementAnchor
from ...workspace.formats.flow import UNIQUE, Flow
from ...workspace.formats.runs import ReplayStatus


class Cause(NamedTuple):
    """What lies behind a failure, as in "The page threw" and the exception."""

    lead: str
    detail: str = ""

    def __str__(self) -> str:
        return ": ".join(filter(None, self))


@dataclass(eq=False)
class StepOutcome:
    """The verdict on one step. The flow's `success` counts as a step after the last."""

    index: int
    did: str
    verified: Verified
    because: str
    advice: str | None = None
    claim: Predicate | None = None
    judgement: Judgement | None = None
    evidence: Evidence | None = None
    jobs: frozenset[int] = frozenset()
    """The actions whose work the verdict is about."""
    acted: bool = False
    source: str | None = None
    drift: bool = False
    candidates: list[ElementAnchor] = field(default_factory=list)
    """After a drift, what the control may have become, likeliest first."""
    began: float = 0
    seconds: float = 0
    trials: list[Trial] = field(default_factory=list)
    tab: Tab | None = None
    closed_its_popup: bool = False
    cause: Cause | None = None
    picture: bytes | None = None

    def take(self, judgement: Judgement, evidence: Evidence) -> None:
        self.judgement, self.evidence = judgement, evidence
        self.verified, self.because, self.advice = judgement.verified, judgement.because, judgement.advice

    def heed_trials(self) -> None:
        """A step with no claim of its own answers for its trials too."""
        if self.verified in (Verified.YES, Verified.NO_FAULT) and (trial := summing.deciding(self.trials)):
            self.verified, self.because = summing.verified_by(trial), f"{trial.outcome}: {summing.in_words(trial)}"
            self.advice, self.source = summing.advice_on(trial), trial.source or self.source


@dataclass(eq=False)
class Replay:
    flow: Flow
    outcomes: list[StepOutcome] = field(default_factory=list)
    obstacle: tuple[str, str] | None = None
    """What, apart from any step, stands in the way of a pass; and what to do about it."""
    halted: bool = False
    began: float = 0
    seconds: float = 0
    app_url: str = ""
    requests: list[Request] = field(default_factory=list)
    errors: list[Log] = field(default_factory=list)
    screenshot: bytes | None = None
    started_ms: int = field(default_factory=lambda: time.time_ns() // 1_000_000)
    unique: str = UNIQUE
    """What `{{unique}}` stood for."""
    unmet: "Replay | None" = None
    """That of a flow which it needs, and which did not pass."""
    ended_in: Seed | ReticleError | None = None
    """For a flow that others need: its cookies and storage, or why they could not be read."""

    @property
    def deciding(self) -> StepOutcome | None:
        """The step that kept it from passing."""
        for verdict in (Verified.NO, Verified.UNKNOWN):
            if found := [step for step in self.outcomes if step.verified is verdict]:
                return found[0]
        return None

    @property
    def status(self) -> ReplayStatus:
        step = self.deciding
        if step and step.verified is Verified.NO:
            return ReplayStatus.DRIFT if step.drift else ReplayStatus.ERROR
        proved = any(step.verified is Verified.YES for step in self.outcomes)
        return ReplayStatus.OK if proved and not step and not self.obstacle else ReplayStatus.UNVERIFIABLE

    @property
    def what_changed(self) -> str:
        if step := self.deciding:
            where = "success" if step.index == len(self.flow.steps) else f"Step {step.index + 1} ({step.did})"
            told = step.cause is None or step.cause.detail in step.because
            source = f" ({step.source})" if step.source else ""
            return f"{where}: {step.because}" + ("" if told else f" {step.cause}{source}")
        if self.obstacle:
            return self.obstacle[0] + (f" {self.unmet.what_changed}" if self.unmet else "")
        if self.status is ReplayStatus.OK:
            return "Nothing: every claim held."
        idle = [step.because for step in self.outcomes if step.claim]
        return f"The flow proves nothing. {idle[0]}" if idle else "The flow claims nothing, so it proves nothing."

    @property
    def next_action(self) -> str:
        if step := self.deciding:
            return (step.advice or "Look at the page.").replace("timeout_ms", "the step's timeoutMs")
        if self.obstacle:
            return self.obstacle[1]
        if self.status is ReplayStatus.OK:
            return "None."
        return "Give a step an `expect`, or the flow a `success`, that only its actions can bring about."
