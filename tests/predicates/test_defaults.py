"""What a predicate gets by writing only its question and its judge."""

import pytest

from reticle_cdp.claims.outcome import Outcome
from reticle_cdp.claims.page import PageClaim
from reticle_cdp.model.proof.evidence import Evidence
from reticle_cdp.model.proof.facts import DomQuestion, Fact, Problem, key_of


class BadgeQuestion(DomQuestion, tag="badge"):
    pass


class Badge(PageClaim, tag="badge"):
    absent: bool = False

    def questions(self):
        return [BadgeQuestion()]

    def judge_fact(self, fact, evidence):
        return Outcome(fact.found != self.absent, ("a badge",))


@pytest.mark.parametrize(
    ("fact", "settled", "truth"),
    [
        (Fact(), True, True),
        (Fact(found=True), True, False),
        (Fact(), False, None),
        (Fact(blind=True), True, None),
        (Fact(unsure=1), True, None),
        (Fact(cut=True), True, None),
        (Fact(problem=Problem.INVALID), True, None),
    ],
)
def test_an_absence_needs_a_whole_reading_of_a_settled_page(fact, settled, truth):
    evidence = Evidence(after={key_of(BadgeQuestion()): fact}, settled=settled)
    assert Badge(absent=True).judge(evidence).truth is truth
