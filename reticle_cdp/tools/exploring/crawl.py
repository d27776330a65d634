"""reticle_verify: crawl and coverage, which are about a page's controls."""

from collections import Counter
from typing import Annotated

from msgspec import Meta

from ...browser.dom.refs import is_ref
from ...engine.call import Call, CallRecord, Observer
from ...engine.controls import controls
from ...engine.crawling import Crawled, crawl
from ...model.errors import bad_arguments
from ...model.support.hosts import endpoint_of
from ...model.support.recent import Recent
from ...model.wire import Wire
from ..operation import Needs, NoArguments, Operation

MOST_LISTED = 100
MOST_REMEMBERED = 5000


class CrawlArgs(Wire):
    max_steps: Annotated[int, Meta(ge=1, le=200)] = 25
    scope: Annotated[str, Meta(max_length=1000)] | None = None
    allow_writes: bool = False


class Untouched(Wire):
    ref: str
    role: str
    name: str


class Covered(Wire):
    total: int
    exercised: int
    untouched: list[Untouched]
    truncated: str | None = None


class Used(Recent[object, None]):
    """Refs, and for the next load, each control's page, role and name."""

    def __init__(self) -> None:
        super().__init__(MOST_REMEMBERED)


class UseCounter(Observer):
    def called(self, record: CallRecord) -> None:
        action = record.call.proof.action if record.call.proof else None
        if action and action.element and action.effect.dispatched and action.gesture.kind.uses_control:
            used, element = record.call.tab.state(Used), action.element
            used.put(element.ref, None)
            used.put((endpoint_of(action.url), element.role, element.name), None)


@Operation("verify", "crawl", retired="crawl", drives=True, needs=Needs.MAYBE_TAB)
async def crawl_page(call: Call, args: CrawlArgs) -> Crawled:
    """Press each safe control of this view in a hidden copy of the session, holding back writes unless allowWrites."""
    scope = args.scope
    if scope and is_ref(scope):
        raise bad_arguments("A crawl runs in a fresh context, where a ref means nothing.", "Give `scope` as CSS.")
    return await crawl(call, max_steps=args.max_steps, scope=scope, allow_writes=args.allow_writes)


@Operation("verify", "coverage", retired="coverage", drives=False, needs=Needs.PAGE)
async def coverage(call: Call, args: NoArguments) -> Covered:
    """List this page's controls that no action in the session has used."""
    used, page = call.tab.state(Used), endpoint_of(call.tab.url)
    present, more = await controls(call.tab)
    namesakes = Counter(map(str, present))
    untouched = [
        Untouched(one.located.ref, one.role, one.name)
        for one in present
        if one.located.ref not in used and (namesakes[str(one)] > 1 or (page, one.role, one.name) not in used)
    ]
    cuts = [f"The page has more controls; only its first {len(present)} are counted."] if more else []
    if untouched[MOST_LISTED:]:
        cuts.append(f"Only the first {MOST_LISTED} are listed; reticle_look with a scope shows others.")
    return Covered(len(present), len(present) - len(untouched), untouched[:MOST_LISTED], " ".join(cuts) or None)


OBSERVERS = [UseCounter]
