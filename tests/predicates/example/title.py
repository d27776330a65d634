"""The document's title contains a text."""

from ..claims.outcome import Outcome
from ..claims.page import PageClaim
from ..claims.values import show
from ..model.proof.evidence import Evidence
from ..model.proof.facts import DomQuestion, Fact, Question


class TitleQuestion(DomQuestion, tag="title"):
    all_frames = False


class TitleClaim(PageClaim, tag="title"):
    contains: str

    def questions(self) -> list[Question]:
        return [TitleQuestion()]

    def judge_fact(self, fact: Fact, evidence: Evidence) -> Outcome:
        return Outcome(self.contains in fact.value, (f"the title is {show(fact.value)}",))
