"""The actions that each tab has been through, kept so that a hidden context can repeat them."""

import asyncio
from collections import deque
from dataclasses import dataclass

from ..actions.core.registry import Gesture
from ..browser.addresses import Addresses
from ..browser.dom.anchors import ANCHORS
from ..browser.dom.refs import lookup
from ..cdp.connection import may_go_unawaited
from ..model.page.query import Query
from .arguments import ActArgs
from .call import CallRecord, Observer

MOST_MOVES = 60
Anchors = asyncio.Task[list[Query] | None]


@dataclass(frozen=True)
class Move:
    gesture: Gesture
    url: str
    """Where the tab was beforehand."""
    since: int
    anchors: Anchors | None
    """The queries for an element that was named by its ref, which means nothing on another load."""
    secret: bool


class Trail:
    def __init__(self) -> None:
        self.moves: deque[Move] = deque(maxlen=MOST_MOVES)
        self.asked: Anchors | None = None


class TrailKeeper(Observer):
    async def start(self) -> None:
        self.services.browser.on_tab.append(lambda tab: tab.state(Addresses, tab) and None)

    async def admit(self, record: CallRecord) -> None:
        if isinstance(args := record.args, ActArgs) and (tab := record.call.session):
            trail, located = tab.state(Trail), lookup(tab, args.ref) if args.ref else None
            # The action may remove its element, so ask now. Nothing waits for the answer.
            trail.asked = asyncio.create_task(located.call(ANCHORS)) if located else None
            if trail.asked:
                trail.asked.add_done_callback(may_go_unawaited)

    def called(self, record: CallRecord) -> None:
        tab, proof = record.call.session, record.call.proof
        if tab and proof and isinstance(record.args, ActArgs) and (action := proof.action) and action.effect.dispatched:
            trail = tab.state(Trail)
            trail.moves.append(Move(action.gesture, action.url, proof.evidence.since, trail.asked, action.secret))
