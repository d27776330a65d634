"""reticle_map."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta

from ...browser.origins import origin_of
from ...engine.call import Call, CallRecord, Observer
from ...engine.proving.proof import ActionRecord
from ...model.errors import bad_arguments
from ...model.page.query import Query
from ...model.proof.verdicts import Verified
from ...model.support.recent import Recent
from ...model.wire import Json, Wire
from ..operation import Needs, Operation
from ..reading.look import Matches, Page
from .labels import route_of
from .site_map import Control, Move, Screen, SiteMap, screen_of

MOST_LISTED_SCREENS, MOST_LISTED_CONTROLS = 40, 15
_CONTROLS = (
    "button|link|tab|checkbox|radio|switch|combobox|listbox|textbox|searchbox|slider|spinbutton|treeitem|"
    "menuitem|menuitemcheckbox|menuitemradio"
)
_LINE = re.compile(rf'^ *- ({_CONTROLS}) ("(?:[^"\\]|\\.)*") \(ref=', re.MULTILINE)
Route = Annotated[str, Meta(min_length=1, max_length=2000)]


class MapArgs(Wire):
    to: Route | None = None
    start: Route = msgspec.field(default="/", name="from")


class MappedScreen(Wire):
    route: str
    pressed: list[str] | None = None
    proved: list[str] | None = None
    leads_to: list[str] | None = None


class Unexplored(Wire):
    route: str
    controls: list[str] | None = None
    """Seen, but never used."""
    more: int = 0
    not_looked_at: bool = False


class Map(Wire, kw_only=True):
    origin: str | None = None
    screens: list[MappedScreen]
    frontier: list[Unexplored]
    path: list[Move] | None = None
    note: str | None = None


@dataclass
class _Seen:
    maps: Recent[tuple[Path, str], SiteMap] = field(default_factory=Recent)
    """By project and origin."""
    judged: Recent[str, Control] = field(default_factory=lambda: Recent(200))
    """By action id, for a late correction."""


class MapBuilder(Observer):
    """Adds to the map what each look showed and each action did."""

    def called(self, record: CallRecord) -> None:
        call, tab = record.call, record.call.session
        if tab is None or not tab.listed or record.error or record.halted or not tab.url:
            return
        here = self._screen(call, tab.url)
        if isinstance(record.result, Page | Matches):
            here.looked_at |= isinstance(record.result, Page) and record.result.nodes is not None
            for role, name in _controls_in(record.result):
                here.control(role, name)
        elif call.proof and call.proof.action:
            self._note_action(call, call.proof.action, call.proof.judgement.verified)

    def _screen(self, call: Call, url: str) -> Screen:
        app = call.workspace.root, origin_of(url) or ""
        return self.services.state(_Seen).maps.touch(app, SiteMap).visit(route_of(url))

    def _note_action(self, call: Call, action: ActionRecord, verified: Verified) -> None:
        if not (action.element and action.effect.dispatched):
            return
        element, at, to = action.element, route_of(action.url), route_of(call.tab.url)
        control = self._screen(call, action.url).control(element.role, element.name)
        control.pressed = True
        if verified in (Verified.YES, Verified.NO):
            control.proved = verified is Verified.YES
            self.services.state(_Seen).judged.put(action.action_id, control)
        if screen_of(at) != screen_of(to) and origin_of(action.url) == origin_of(call.tab.url):
            named = action.anchor.query if action.anchor else Query(role=element.role, name=element.name)
            target = action.gesture.target or named
            control.move = Move(at=at, action=action.gesture.action, target=target, to=to)

    async def decorate(self, record: CallRecord, result: Json) -> None:
        for revision in record.revisions:
            if control := self.services.state(_Seen).judged.get(revision.action_id):
                control.proved = False


def _controls_in(seen: Page | Matches) -> Iterator[tuple[str, str]]:
    if isinstance(seen, Matches):
        yield from (
            (one.role, one.name) for one in seen.elements or () if one.visible and one.role in _CONTROLS.split("|")
        )
    else:
        lines = "\n".join([seen.tree or "", *(seen.delta.added if seen.delta else ())])
        yield from ((role, json.loads(name)) for role, name in _LINE.findall(lines))


@Operation("map", drives=False, needs=Needs.MAYBE_TAB, costed=True)
async def show_map(call: Call, args: MapArgs) -> Map:
    """The screens seen so far, the controls pressed and proved on each, and what is still unexplored.

    With `to`, a route, it gives the shortest known path there from `from`. It drives nothing.
    """
    maps = call.services.state(_Seen).maps
    apps = [origin for project, origin in maps if project == call.workspace.root]
    if not apps:
        return Map(screens=[], frontier=[], note="Nothing has been seen yet. The map grows as you look and act.")
    current = origin_of(call.session.url) if call.session else None
    origin = current if current in apps else apps[-1]
    site = maps[call.workspace.root, origin]
    screens = sorted(list(site.screens.values())[-MOST_LISTED_SCREENS:], key=lambda screen: screen.route)
    notes = [f"Only the {len(screens)} screens seen last are listed."] * (len(screens) < len(site.screens))
    path = site.path(_route(args.start), _route(args.to)) if args.to else None
    if args.to and path is None:
        known = screen_of(_route(args.to)) in site.screens
        notes.append("No way there from `from` has been seen; navigate to it." if known else "`to` has not been seen.")
    frontier = [unexplored for screen in screens if (unexplored := _unexplored(screen))]
    return Map(
        origin=origin, screens=list(map(_mapped, screens)), frontier=frontier, path=path, note=" ".join(notes) or None
    )


def _route(given: str) -> str:
    try:
        return "/" + route_of(given.strip()).lstrip("/")
    except ValueError:
        raise bad_arguments(f"{given!r:.80} is not a route.", "Give a path, such as /orders.") from None


def _mapped(screen: Screen) -> MappedScreen:
    controls = screen.controls.items()
    return MappedScreen(
        screen.route,
        [name for name, control in controls if control.pressed] or None,
        [name for name, control in controls if control.proved] or None,
        sorted({control.move.to for _, control in controls if control.move}) or None,
    )


def _unexplored(screen: Screen) -> Unexplored | None:
    unused = [name for name, control in screen.controls.items() if not control.pressed]
    if screen.looked_at and not unused:
        return None
    listed = unused[:MOST_LISTED_CONTROLS]
    return Unexplored(screen.route, listed or None, len(unused) - len(listed), not screen.looked_at)


OBSERVERS = [MapBuilder]
