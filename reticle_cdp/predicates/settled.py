"""The page has finished its work, and has been quiet for `quietMs`."""

from typing import Annotated

from msgspec import Meta

from ..claims.claim import Claim
from ..claims.outcome import Outcome, once_settled
from ..model.proof.evidence import Evidence
from ..model.proof.verdicts import Grade, Reason


class SettledClaim(Claim, tag="settled"):
    grade = Grade.NONE

    quiet_ms: Annotated[int, Meta(ge=0, le=50_000)] = 0

    def judge(self, evidence: Evidence, positive: bool = True) -> Outcome:
        if evidence.quiet_ms < self.quiet_ms:
            why = f"the page was never quiet for {self.quiet_ms} ms"
            return Outcome(None, ("not quiet",), doubts={Reason.UNSETTLED: why})
        return once_settled(Outcome(True, ("settled",)), evidence)

    def constant(self) -> bool:
        return True
