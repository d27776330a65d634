"""axe-core reports a serious or critical violation."""

from collections.abc import Hashable

from ..model.proof.findings import FindingKind
from .sighting import Sighting


class Violation(Sighting):
    kind = FindingKind.WCAG

    rule: str
    impact: str | None
    help: str

    def fault(self) -> str | None:
        return f"{self.rule}: {self.help}: {self.what}" if self.impact in ("serious", "critical") else None

    def identity(self) -> Hashable:
        return self.rule
