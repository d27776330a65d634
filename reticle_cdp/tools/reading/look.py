"""reticle_look: the page as a tree, the elements that a query finds, and one element in detail."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, TypeVar
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta

from ...browser import dom
from ...browser.development.element_sources import clues_of
from ...browser.dom.overlays import read_build_error
from ...browser.tab import Tab
from ...engine import sources
from ...engine.call import Call
from ...model.page.query import Element, Query
from ...model.support.printing import clip
from ...model.support.recent import Recent
from ...model.wire import Wire
from ..operation import Tool
from . import read_operation

USUAL_LINES, USUAL_TREE_BYTES, BYTES_A_LINE = 400, 15_000, 200
USUAL_ELEMENTS, USUAL_LIST_BYTES = 25, 16_000
# A diff reads further than a tree shows, so that it finds a change below the cut.
DIFFED_LINES, MOST_BASELINES = 2000, 8
Limit = Annotated[int, Meta(ge=1, le=50_000)]
T = TypeVar("T")


class PageArgs(Wire):
    mode: Literal["full", "interactive", "status"] = "full"
    scope: str | Query | None = None
    diff: bool = False
    limit: Limit | None = None


class PageStatus(Wire):
    route: str
    title: str
    visible_dialogs: list[str]
    alerts: list[str] | None = None
    """The text of alerts and live regions that the tree does not hold."""
    build_error: str | None = None
    """What a development server's overlay says, while the app does not build."""


class Delta(Wire):
    added: list[str]
    removed: list[str]


class Page(Wire, kw_only=True):
    tree: str | None = None
    status: PageStatus
    nodes: int | None = None
    truncated: bool | None = None
    mode: Literal["full", "delta", "unchanged"] | None = None
    delta: Delta | None = None
    note: str | None = None


class FindArgs(Query, kw_only=True):
    attrs: Annotated[list[str], Meta(max_length=20)] | None = None
    limit: Limit | None = None
    count_only: bool = msgspec.field(default=False, name="count_only")


class Hint(Wire):
    route: str
    present_testids: list[str]
    name_near_miss: list[str] | None = None


class Matches(Wire):
    count: int
    elements: list[Element] | None = None
    truncated: bool = False
    hint: Hint | None = None
    note: str | None = None


class ElementArgs(Wire):
    ref: str


class Component(Wire):
    component_stack: list[str]
    """Innermost first."""
    source: str | None = None


class Inspected(Element, kw_only=True):
    tag: str
    box: dict[str, float]
    """In CSS pixels, from the corner of the viewport of the element's own frame."""
    occluded: bool
    covered_by: str | None = None
    styles: dict[str, str]
    scroll: dict[str, float]
    theme: dict[str, Any]
    component: Component | None = None


@dataclass
class _Baselines:
    """The lines of the last look, for each client, mode and scope."""

    lines: Recent[tuple[str, str, str], list[str]] = field(default_factory=lambda: Recent(MOST_BASELINES))


@read_operation("look", "page", default=True, retired="snapshot")
async def page(call: Call, args: PageArgs) -> Page:
    """The page as a tree, with refs."""
    tab = call.tab
    if args.mode == "status":
        return Page(status=_status(tab, await dom.status(tab)))
    most_lines = args.limit or USUAL_LINES
    most_bytes = max(USUAL_TREE_BYTES, (args.limit or 0) * BYTES_A_LINE)
    read_lines = max(most_lines, DIFFED_LINES) if args.diff else most_lines
    tree = await dom.tree(
        tab,
        interactive=args.mode == "interactive",
        scope=args.scope,
        max_lines=read_lines,
        max_bytes=read_lines * BYTES_A_LINE if args.diff else most_bytes,
    )
    status = _status(tab, tree.status)
    earlier = _swap_baseline(call, args, tree)
    if args.diff and earlier is not None:
        added, removed = _only_in(tree.lines, earlier), _only_in(earlier, tree.lines)
        if len(_fitting(added + removed, most_bytes)) == len(added + removed) <= most_lines:
            result = Page(status=status, nodes=len(tree.lines), truncated=tree.truncated, mode="unchanged")
            if added or removed:
                result.mode, result.delta = "delta", Delta(added, removed)
            if tree.truncated:
                result.note = f"Only the first {len(tree.lines)} lines were compared; narrow with scope."
            return result
    lines = _fitting(tree.lines[:most_lines], most_bytes)
    result = Page(tree="\n".join(lines), status=status, nodes=len(lines), mode="full" if args.diff else None)
    result.truncated = tree.truncated or len(lines) < len(tree.lines)
    if result.truncated:
        result.note = "The tree was cut. Narrow it with scope or mode: interactive, use action: find, or raise limit."
    return result


def _swap_baseline(call: Call, args: PageArgs, tree: dom.Tree) -> list[str] | None:
    """Keep this look for the next diff, and give the last one of the same document."""
    document = call.tab.main_frame.document
    if document is None:
        return None
    baselines, key = document.state(_Baselines).lines, (call.caller.client, args.mode, repr(args.scope))
    earlier = baselines.pop(key, None)
    # A truncated plain look is no baseline: the next diff would report everything below its cut as new.
    if args.diff or not tree.truncated:
        baselines.put(key, tree.lines)
    return earlier


def _only_in(lines: list[str], others: list[str]) -> list[str]:
    def without_focus(line: str) -> str:
        """Every click moves the focus, so that is not reported as a change."""
        return line.strip().replace(" [focused]", "").replace(", focused", "").replace("[focused, ", "[")

    spare = Counter(map(without_focus, others))
    only = []
    for line in lines:
        spare[without_focus(line)] -= 1
        if spare[without_focus(line)] < 0:
            only.append(line.strip())
    return only


def _fitting(items: list[T], most_bytes: int) -> list[T]:
    for index, item in enumerate(items):
        most_bytes -= len(msgspec.json.encode(item))
        if most_bytes < 0:
            return items[:index]
    return items


def _route(tab: Tab) -> str:
    return clip(urlsplit(tab.url)._replace(scheme="", netloc="").geturl(), 500)


def _status(tab: Tab, status: dom.Status) -> PageStatus:
    return PageStatus(_route(tab), status.title, status.dialogs, status.alerts or None, status.build_error)


@read_operation("look", "find", retired="query")
async def find(call: Call, args: FindArgs) -> Matches:
    """The elements that match a query, visible ones first."""
    query = Query(**{name: getattr(args, name) for name in Query.__struct_fields__})
    found = await dom.find(call.tab, query, 0 if args.count_only else args.limit or USUAL_ELEMENTS, args.attrs)
    await sources.add_to_elements(call, found.elements)
    notes = ["A visible frame could not be searched."] if found.blind else []
    elements = (
        found.elements if args.limit and args.limit > USUAL_ELEMENTS else _fitting(found.elements, USUAL_LIST_BYTES)
    )
    cut = not args.count_only and len(elements) < found.count
    if cut:
        notes.append(f"Showing {len(elements)} of {found.count}. Narrow with name, text or scope, or raise limit.")
    hint = None
    if not found.count and not args.count_only:
        hints = await dom.hints(call.tab, query)
        hint = Hint(_route(call.tab), hints.testids, hints.near_misses or None)
        notes += [] if hints.scope_found else ["The scope matches nothing."]
        if build_error := await read_build_error(call.tab):
            notes.append(f"The app did not build: {build_error}")
    return Matches(found.count, None if args.count_only else elements, cut, hint, " ".join(notes) or None)


@read_operation("look", "element", retired="inspect")
async def inspect(call: Call, args: ElementArgs) -> Inspected:
    """One element's box, styles, scroll and cover."""
    element, details = await dom.inspect(call.tab, args.ref)
    clues = await clues_of(await dom.locate(call.tab, args.ref))
    inspected = msgspec.convert(msgspec.to_builtins(element) | details, Inspected)
    inspected.source = element.source or await sources.of_clues(call, clues)
    if clues.components or inspected.source:
        inspected.component = Component(clues.components, inspected.source)
    return inspected


TOOLS = [
    Tool(
        "look",
        "Read the page. page: a tree with refs (mode interactive is shorter; diff gives only changes). "
        "find: elements by a query, as in any target: role+name, text (a substring), label, placeholder, testid, "
        "component, css or nth, and a scope: {role:'button',name:'Edit',scope:{role:'row',text:'Fig'}}. "
        "element: one ref in detail. "
        "state: the app's stores. evaluate: a read-only JS expression (`element` is ref's).",
        among_ten=True,
    )
]
