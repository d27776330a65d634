"""The app sent a named signal."""

from typing import Any, ClassVar

from ..claims.claim import Count
from ..claims.events import EventClaim, Search
from ..claims.outcome import Outcome
from ..claims.values import mismatch, show
from ..model.matchers import check_count, check_matcher
from ..model.proof.events import Signal
from ..model.proof.evidence import Channel, Evidence
from ..model.proof.verdicts import Grade
from ..model.support.printing import clip


class SignalClaim(EventClaim, tag="signal"):
    grammar = "{name}"
    grade = Grade.SIGNAL
    aliases: ClassVar[dict[str, str]] = {"data": "dataMatches"}

    name: str | None = None
    data_matches: dict[str, Any] | None = None
    count: Count = None

    def __post_init__(self) -> None:
        check_count(self.count)
        check_matcher(list((self.data_matches or {}).values()))

    def judge(self, evidence: Evidence, positive: bool = True) -> Outcome:
        def fits(signal: Signal) -> bool | None:
            if self.name not in (None, signal.name):
                return False
            return None if self.data_matches and signal.cut else mismatch(signal.data, self.data_matches or {}) is None

        signals = self.in_window(evidence.signals, evidence)
        seen = ", ".join(f"{signal.name} {show(signal.data, limit=80)}" for signal in signals[-3:])
        nothing = f"no matching signal {self.name or ''}".strip() + (f" (seen: {seen})" if seen else "")
        search = Search[Signal](
            signals, (Channel.SIGNALS,), fits, lambda s: f"signal {clip(s.name)}", nothing, self.count
        )
        return search.judge(evidence)
