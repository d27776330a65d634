"""A line was logged, or an error was thrown."""

from dataclasses import replace
from typing import ClassVar

from ..claims.events import EventClaim, Search, holds_text
from ..claims.outcome import Outcome
from ..claims.values import show
from ..model.proof.events import Level, Log
from ..model.proof.evidence import Channel, Evidence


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
        # An app that awaits two promises in turn handles the second one's rejection late.
        lasting = any(log.seq in outcome.witnesses and log.rejection is None for log in logs)
        return outcome if lasting or evidence.settled else replace(outcome, firm=False)


def describe_log(log: Log) -> str:
    return f"{'uncaught' if log.uncaught else 'console ' + log.level} {show(log.text)}"
