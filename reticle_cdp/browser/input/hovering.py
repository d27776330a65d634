"""A person reaches a button that shows only on hover by moving the pointer onto its row first. So do we."""

from ...model.page.query import Query
from ...model.wire import Json
from ...page.bridge import PageCall
from ..dom.frames import InFrame, query_wire, sweep
from ..dom.queries import query_scope
from ..dom.refs import Located, require
from ..tab import Tab
from .aiming import Point, point_in_tab
from .mouse import delivered, send_mouse
from .pacing import announced


class _Hidden(InFrame):
    ids: tuple[int, ...] = ()


HIDDEN_MATCHES = PageCall[[Json, Json], _Hidden]("hiddenMatches")
HOVER_POINT = PageCall[[int], Point | None]("hoverPoint")


async def reveal_by_hover(tab: Tab, named: Query | str) -> None:
    """Does nothing unless one hidden element is named, and a style sheet shows it on hover."""
    located = require(tab, named) if isinstance(named, str) else await _hidden_match(tab, named)
    if located and (point := await HOVER_POINT(await located.probe(), located.id)):
        point, _ = await point_in_tab(located, point)
        async with announced(tab, point=point, pointer="hover"):
            await delivered([send_mouse(tab, "mouseMoved", point)])


async def _hidden_match(tab: Tab, query: Query) -> Located | None:
    swept = await sweep(tab, [query_scope(tab, query)], HIDDEN_MATCHES, query_wire(query))
    found = [Located(reply.frame, reply.document, one) for reply in swept.replies for one in reply.value.ids]
    meant = found if query.nth is None else found[query.nth : query.nth + 1]
    return meant[0] if len(meant) == 1 else None
