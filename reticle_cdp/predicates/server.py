"""The app's server printed a line or a stack trace. It needs the server's log."""

from collections.abc import Iterable
from dataclasses import replace

from ..claims.claim import Claim, leaves
from ..claims.events import EventClaim, Search, holds_text
from ..claims.outcome import Outcome, undecided
from ..claims.values import show
from ..model.proof.events import Level, ServerEntry
from ..model.proof.evidence import Channel, Evidence
from ..model.proof.verdicts import Reason, ServerError
from ..model.support.printing import clip
from ..server_text.traces import exception_in

LONGEST_HEADLINE = 200
MOST_LISTED = 5
HOW_TO_CONNECT = (
    "Start the server as `reticle-cdp dev -- COMMAND`, or list its log file under serverLogs in .reticle/config.json."
)


class ServerClaim(EventClaim, tag="server"):
    grammar = "(its log; as console)"
    flow_version = 3

    level: Level | None = None
    contains: str | None = None
    absent: bool = False

    @property
    def wanted_level(self) -> Level | None:
        """A bare "absent" asks for a clean log, which ordinary lines do not spoil."""
        return self.level or ("error" if self.absent and self.contains is None else None)

    def fits(self, entry: ServerEntry) -> bool | None:
        return self.wanted_level in (None, entry.level) and holds_text(entry.text, self.contains, entry.cut)

    def judge(self, evidence: Evidence, positive: bool = True) -> Outcome:
        level = self.wanted_level
        errors, lines = Channel.SERVER_ERRORS, Channel.SERVER_LINES
        holding = f" holding {show(self.contains)}" if self.contains else ""
        outcome = Search[ServerEntry](
            _traces_first(self.in_window(evidence.server, evidence)),
            {None: (errors, lines), "error": (errors,)}.get(level, (lines,)),
            self.fits,
            describe_entry,
            f"no server {level or 'line'}{holding}",
            0 if self.absent else None,
        ).judge(evidence)
        if Reason.CAPABILITY_ABSENT in outcome.doubts:
            return undecided(Reason.CAPABILITY_ABSENT, "no log of the server is connected", advice=HOW_TO_CONNECT)
        # An entry only borrows the cursor of a record of the page's, which is no witness to it.
        return replace(outcome, witnesses=())


def server_claims(predicate: Claim | None) -> list[ServerClaim]:
    return [leaf for leaf in leaves(predicate) if isinstance(leaf, ServerClaim)]


def headline(entry: ServerEntry) -> str:
    """The exception's line, if it is a trace."""
    return clip((exception_in(entry.text) or entry.text.partition("\n")[0]).strip(), LONGEST_HEADLINE)


def describe_entry(entry: ServerEntry) -> str:
    return f"the server printed {show(headline(entry))}"


def errors_in_window(evidence: Evidence) -> list[ServerEntry]:
    """Each once, however often it was printed."""
    errors = [entry for entry in evidence.server if entry.level == "error" and entry.seq > evidence.since]
    distinct = {(headline(entry), entry.source): entry for entry in errors}
    return _traces_first(distinct.values())


def _traces_first(entries: Iterable[ServerEntry]) -> list[ServerEntry]:
    """They say more than the lines around them."""
    return sorted(entries, key=lambda entry: "\n" not in entry.text)


def server_errors(evidence: Evidence) -> list[ServerError] | None:
    return [ServerError(headline(entry), entry.source) for entry in errors_in_window(evidence)[:MOST_LISTED]] or None
