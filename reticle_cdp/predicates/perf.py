"""A measure of the window stays within a budget."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from ..claims.claim import Claim
from ..claims.outcome import Outcome, once_settled, undecided
from ..claims.page import fact_for
from ..model.proof.evidence import Evidence
from ..model.proof.facts import AsyncQuestion, Fact, Page, Question, RendersQuestion
from ..model.proof.verdicts import Reason

Metric = Literal["layoutShift", "longestTaskMs", "renders"]


class Measured(Struct):
    value: int | float
    partial: bool


class PerfQuestion(AsyncQuestion, tag="perf"):
    when_idle = Fact(found=True, value=0)

    metric: Metric

    async def read(self, page: Page) -> Fact:
        parts = [part async for part in page.call("measure", Measured, self.metric)]
        values = [part.value for part in parts]
        value = sum(values) if self.metric == "layoutShift" else max(values)
        return Fact(found=True, value=value, blind=any(part.partial for part in parts))


class PerfClaim(Claim, tag="perf"):
    metric: Metric
    max: Annotated[float, Meta(ge=0)]

    def questions(self) -> list[Question]:
        return [RendersQuestion() if self.metric == "renders" else PerfQuestion(self.metric)]

    def judge(self, evidence: Evidence, positive: bool = True) -> Outcome:
        fact = fact_for(self.questions()[0], evidence.after)
        if isinstance(fact, Outcome):
            return fact
        said = (f"{self.metric} is {round(fact.value, 4):g}",)
        if fact.value > self.max:
            return Outcome(False, said, firm=True)
        if fact.blind:
            return undecided(Reason.ABSENCE_BLIND_SPOT, f"{self.metric} was not measured over the whole window")
        return once_settled(Outcome(True, said), evidence)

    def is_absence(self) -> bool:
        return True
