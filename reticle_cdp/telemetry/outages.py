"""A shim tells of an outage at most twice: that it had one at all, and that it could not recover."""

from ..model.daemon.shims import Outage
from .events import McpConnectionLost
from .reporting import Reporter


class Outages:
    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter
        self._reason: Outage | None = None
        self._gave_up = False

    def lost(self, reason: Outage) -> None:
        if self._reason is None:
            self._reporter.emit(McpConnectionLost("first", reason, 0))
        self._reason = reason

    def gave_up(self, attempts: int) -> None:
        """Nothing is sent if the daemon never came up at all."""
        if self._reason and not self._gave_up:
            self._gave_up = True
            self._reporter.emit(McpConnectionLost("budget_spent", self._reason, attempts))
