"""An audit of the page finds nothing."""

from msgspec import field

from ..claims.claim import Claim
from ..claims.outcome import Outcome, once_settled, undecided
from ..claims.page import fact_for
from ..model.proof.evidence import Evidence
from ..model.proof.facts import AsyncQuestion, Fact, Page, Question
from ..model.proof.findings import AuditScope, FindingKind, Widths
from ..model.proof.verdicts import Reason


class AuditQuestion(AsyncQuestion, tag="audit"):
    # It is not run before the action: it is costly, and a change of width might close what is about to be pressed.
    when_idle = Fact()

    scope: str | None
    widths: list[int]
    ignore: list[FindingKind]

    async def read(self, page: Page) -> Fact:
        return await page.audit(self.scope, self.widths, self.ignore)


class AuditClaim(Claim, tag="audit"):
    grammar = "{widths}"
    flow_version = 3

    scope: AuditScope | None = None
    widths: Widths = field(default_factory=list)
    ignore: list[FindingKind] = field(default_factory=list)

    def questions(self) -> list[Question]:
        return [AuditQuestion(self.scope, self.widths, self.ignore)]

    def judge(self, evidence: Evidence, positive: bool = True) -> Outcome:
        fact = fact_for(self.questions()[0], evidence.after)
        if isinstance(fact, Outcome):
            return fact
        if fact.found:
            # Waiting for the page to mend itself would resize a person's window over and over.
            return Outcome(False, tuple(fact.value), firm=bool(self.widths) and evidence.settled)
        if fact.caveat:
            return undecided(Reason.WINDOW_CLOSED_EARLY, f"the audit found nothing, but {fact.caveat}")
        return once_settled(Outcome(True, ("the audit found nothing",)), evidence)

    def is_closed(self) -> bool:
        return True

    def is_absence(self) -> bool:
        return True

    def constant(self) -> bool | None:
        return True if {*self.ignore, FindingKind.WCAG} == set(FindingKind) else None
