"""Where a session stands: what it shows, what it is signed in with, and the ways by which it may be reached again."""

from contextlib import suppress
from dataclasses import dataclass

from msgspec.structs import replace

from ...actions.core.registry import Gesture
from ...browser.addresses import Addresses
from ...browser.dom.screens import read_screen
from ...browser.overrides import viewport
from ...browser.sealing.replies import Tape
from ...browser.storage.seeding import Seed, seed_from
from ...browser.tab import Tab
from ...cdp.connection import CdpError
from ...claims.requests import is_write
from ...model.errors import ReticleError
from ...model.page.query import Query
from ...model.proof.evidence import Evidence
from ...model.screens import Screen
from ..call import Call
from ..trail import Move, Trail


@dataclass(frozen=True)
class Retraced:
    """An action to repeat, with the queries that may find its element, the best first."""

    gesture: Gesture
    queries: tuple[Query, ...]


@dataclass(frozen=True)
class Way:
    url: str
    steps: tuple[Retraced, ...]


@dataclass
class Standing:
    url: str
    screen: Screen
    seed: Seed
    viewport: viewport.Screen
    tape: Tape
    addresses: dict[str, str | None]
    typed: tuple[str, ...]
    """What has been typed into the current document, apart from secrets."""
    ways: list[Way]
    """The shortest first. Once one has worked, only that."""


async def standing_of(call: Call) -> Standing:
    tab = call.tab
    sight, seed = await read_screen(tab, call.services.redactor), await seed_from(tab)
    moves = [move for move in tab.state(Trail).moves if move.since > tab.journal.document_began]
    steps = [await _retraced(move) for move in moves]
    ways = [Way(moves[start].url if moves[start:] else tab.url, tuple(steps[start:])) for start in _starts(tab, moves)]
    emulated, (width, height) = viewport.current_screen(tab), sight.size
    # A new window has a size of its own, at which the page may be laid out otherwise.
    size = emulated if emulated.width or emulated.height else replace(emulated, width=width, height=height)
    typed = [
        str(args.value or args.text or "")
        for move in moves
        if (args := move.gesture.args) and move.gesture.kind.types_value and not move.gesture.kind.names_key
        if not move.secret
    ]
    addresses = tab.state(Addresses, tab).by_host()
    return Standing(tab.url, sight.screen, seed, size, Tape(tab), addresses, tuple(typed), ways)


def _starts(tab: Tab, moves: list[Move]) -> list[int]:
    """A fresh load already shows what the URL holds and what was written, so the actions behind those go last."""
    page = Evidence(app_url=tab.url)
    writes = [one.seq for one in tab.journal.ledger.writes.since(0) if not one.recurring and is_write(one, page)]
    after_write = sum(move.since < max(writes, default=0) for move in moves)
    after_route = max((index + 1 for index, move in enumerate(moves) if move.url != tab.url), default=0)
    return sorted({max(after_write, after_route), after_route, max(0, after_route - 1), 0}, reverse=True)


async def _retraced(move: Move) -> Retraced:
    gesture, queries = move.gesture, None
    with suppress(ReticleError, CdpError):  # Without them the step cannot be done, and is passed over.
        queries = await move.anchors if move.anchors else None
    bare = Gesture(action=gesture.action, ref=gesture.ref, target=gesture.target, args=gesture.args)
    return Retraced(bare, tuple(queries or ()))
