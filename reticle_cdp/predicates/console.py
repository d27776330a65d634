"""A line was logged, or an error was thrown."""

from dataclasses import replace
from typing import ClassVar

from ..claims.events import EventClaim, Search, holds_text
from ..claims.outcome import Outcome, undecided
from ..claims.values import show
from ..model.proof.events import Level, Log
from ..model.proof.evidence import Channel, Evidence
from ..model.proof.verdicts import Reason


class ConsoleClaim(EventClaim, tag="console"):
    grammar = "{level,contains,absent}"
    aliases: ClassVar[dict[str, str]] = {"textContains": "contains"}

    level: Level | None = None
    contains: str | None = None
    absent: bool = False

    def judge(self, evidence: Evidence, positive: bool = True) -> Outcome:
        # A bare "absent" asks for a clean console, which ordinary logging does not spoil.
        level = self.level or ("error" if self.absent and self.contains is None else None)
        channels = {None: (Channel.ERRORS, Channel.LOGS), "error": (Channel.ERRORS,)}.get(level, (Channel.LOGS,))
        holding = f" holding {show(self.contains)}" if self.contains else ""
        logs = self.in_window(evidence.logs, evidence)
        outcome = Search[Log](
            logs,
            channels,
            lambda log: level in (None, log.level) and holds_text(log.text, self.contains, log.cut),
            describe_log,
            f"no console {level or 'line'}{holding}",
            0 if self.absent else None,
        ).judge(evidence)
        # The browser's own lines do not say whose work they are about. A request that CORS blocks is judged as one.
        own = [one.text for one in self.in_window(evidence.browser_errors, evidence) if "CORS policy" not in one.text]
        own = [text for text in own if level in (None, "error") and (self.contains or "") in text]
        if own and not outcome.witnesses:
            return undecided(
                Reason.EVIDENCE_INCOMPLETE, f"the browser logged {show(own[0])}", advice="Mend that error."
            )
        # An app that awaits two promises in turn handles the second one's rejection late.
        lasting = any(log.seq in outcome.witnesses and log.rejection is None for log in logs)
        return outcome if lasting or evidence.settled else replace(outcome, firm=False)


def describe_log(log: Log) -> str:
    return f"{'uncaught' if log.uncaught else 'console ' + log.level} {show(log.text)}"
