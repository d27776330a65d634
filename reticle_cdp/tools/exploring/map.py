"""reticle_map."""

import json
import re
from collections.abc import Iterator
from typing import Annotated

import msgspec
from msgspec import Meta

from ...browser.origins import origin_of
from ...engine.call import Call, CallRecord
from ...engine.memory.atlas import Atlas, Surveyor
from ...engine.memory.chart import Move, Place, screen_of
from ...engine.memory.shelves import route_of
from ...model.errors import bad_arguments
from ...model.wire import Wire
from ..operation import Needs, Operation
from ..reading.look import Matches, Page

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


class LookSurveyor(Surveyor):
    """Adds what a look showed, since only this layer knows those results."""

    def note(self, record: CallRecord, here: Place) -> None:
        if not isinstance(record.result, Page | Matches):
            super().note(record, here)
            return
        here.looked_at |= isinstance(record.result, Page) and record.result.nodes is not None
        for role, name in _controls_in(record.result):
            here.control(role, name)


def _controls_in(seen: Page | Matches) -> Iterator[tuple[str, str]]:
    if isinstance(seen, Matches):
        yield from (
            (one.role, one.name) for one in seen.elements or () if one.visible and one.role in _CONTROLS.split("|")
        )
    else:
        lines = "\n".join([seen.tree or "", *(seen.delta.added if seen.delta else ())])
        yield from ((role, json.loads(name)) for role, name in _LINE.findall(lines))


async def show_map(call: Call, args: MapArgs) -> Map:
    charts = call.services.state(Atlas).charts
    apps = [origin for project, origin in charts if project == call.workspace.root]
    if not apps:
        return Map(screens=[], frontier=[], note="Nothing has been seen yet. The map grows as you look and act.")
    current = origin_of(call.session.url) if call.session else None
    origin = current if current in apps else apps[-1]
    chart = charts[call.workspace.root, origin]
    places = sorted(list(chart.screens.values())[-MOST_LISTED_SCREENS:], key=lambda place: place.route)
    notes = [f"Only the {len(places)} screens seen last are listed."] * (len(places) < len(chart.screens))
    path = chart.path(_route(args.start), _route(args.to)) if args.to else None
    if args.to and path is None:
        known = screen_of(_route(args.to)) in chart.screens
        notes.append("No way there from `from` has been seen; navigate to it." if known else "`to` has not been seen.")
    frontier = [unexplored for place in places if (unexplored := _unexplored(place))]
    return Map(
        origin=origin, screens=list(map(_mapped, places)), frontier=frontier, path=path, note=" ".join(notes) or None
    )


def _route(given: str) -> str:
    try:
        return "/" + route_of(given.strip()).lstrip("/")
    except ValueError:
        raise bad_arguments(f"{given!r:.80} is not a route.", "Give a path, such as /orders.") from None


def _mapped(place: Place) -> MappedScreen:
    controls = place.controls.items()
    return MappedScreen(
        place.route,
        [name for name, control in controls if control.pressed] or None,
        [name for name, control in controls if control.proved] or None,
        sorted({control.move.to for _, control in controls if control.move}) or None,
    )


def _unexplored(place: Place) -> Unexplored | None:
    unused = [name for name, control in place.controls.items() if not control.pressed]
    if place.looked_at and not unused:
        return None
    listed = unused[:MOST_LISTED_CONTROLS]
    return Unexplored(place.route, listed or None, len(unused) - len(listed), not place.looked_at)


OBSERVERS = [LookSurveyor]
OPERATIONS = [
    Operation(
        tool="map",
        summary="The screens seen so far, the controls pressed and proved on each, and what is still unexplored. "
        "With `to`, a route, it gives the shortest known path there from `from`. It drives nothing.",
        args=MapArgs,
        result=Map,
        handler=show_map,
        drives=False,
        needs=Needs.MAYBE_TAB,
        costed=True,
    )
]
