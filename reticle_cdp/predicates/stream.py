"""A WebSocket or an event stream carried a message."""

from typing import Literal

from ..claims.claim import Count
from ..claims.events import EventClaim, Search, holds_text
from ..claims.outcome import Outcome, undecided
from ..claims.requests import addresses
from ..claims.values import show
from ..model.matchers import check_count
from ..model.proof.events import Message
from ..model.proof.evidence import Channel, Coverage, Evidence
from ..model.proof.verdicts import Grade, Reason


class StreamClaim(EventClaim, tag="stream"):
    grade = Grade.NET

    url_contains: str | None = None
    direction: Literal["received", "sent"] = "received"
    contains: str | None = None
    count: Count = None

    def __post_init__(self) -> None:
        check_count(self.count)

    def judge(self, evidence: Evidence, positive: bool = True) -> Outcome:
        def fits(message: Message) -> bool | None:
            holds = message.direction == self.direction and holds_text(message.text, self.contains, message.cut)
            if holds is False or not self.url_contains:
                return holds
            return holds_text(message.url, self.url_contains, not message.url) and holds

        outcome = Search[Message](
            self.in_window(evidence.messages, evidence),
            (Channel.MESSAGES,),
            fits,
            lambda message: f"{message.direction} {show(message.text)}",
            f"no matching message was {self.direction}",
            self.count,
        ).judge(evidence)
        # The browser reports no frames for a stream that the app parses itself.
        hidden = [r for r in evidence.requests if r.endless and r.resource_type != "EventSource"]
        if not outcome.firm and any(addresses(request, None, self.url_contains) for request in hidden):
            return undecided(
                Reason.UNCLEAN_CAPTURE, "a stream read through fetch shows no messages", Coverage.BLIND_SPOT
            )
        return outcome
