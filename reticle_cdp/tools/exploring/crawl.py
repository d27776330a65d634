"""reticle_verify: crawl and coverage, which are about a page's controls."""

from collections import Counter
from typing import Annotated

from msgspec import Meta

from ...browser.dom.refs import is_ref
from ...engine.call import Call
from ...engine.controls import controls
from ...engine.crawling import Anomaly, crawl
from ...engine.memory.uses import UseCounter, Used
from ...model.errors import bad_arguments
from ...model.support.hosts import endpoint_of
from ...model.wire import Wire
from ..operation import Needs, NoArguments, Operation

MOST_LISTED = 100


class CrawlArgs(Wire):
    max_steps: Annotated[int, Meta(ge=1, le=200)] = 25
    scope: Annotated[str, Meta(max_length=1000)] | None = None
    allow_writes: bool = False


class Crawled(Wire):
    pressed: int
    anomalies: list[Anomaly]
    skipped: list[str] | None = None
    held_writes: int = 0
    stopped: str | None = None
    """Why some controls were not reached."""


class Untouched(Wire):
    ref: str
    role: str
    name: str


class Covered(Wire):
    total: int
    exercised: int
    untouched: list[Untouched]
    truncated: str | None = None


async def crawl_page(call: Call, args: CrawlArgs) -> Crawled:
    url, scope = call.app_url(), args.scope
    if scope and is_ref(scope):
        raise bad_arguments("A crawl runs in a fresh context, where a ref means nothing.", "Give `scope` as CSS.")
    found = await crawl(call, url, max_steps=args.max_steps, scope=scope, allow_writes=args.allow_writes)
    return Crawled(
        found.pressed, found.anomalies, found.skipped[:MOST_LISTED] or None, found.held_writes, found.stopped
    )


async def coverage(call: Call, args: NoArguments) -> Covered:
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
OPERATIONS = [
    Operation(
        tool="verify",
        action="crawl",
        retired="crawl",
        summary="Press each safe control of this page in a fresh context, holding back writes unless allowWrites.",
        args=CrawlArgs,
        result=Crawled,
        handler=crawl_page,
        drives=True,
        needs=Needs.MAYBE_TAB,
    ),
    Operation(
        tool="verify",
        action="coverage",
        retired="coverage",
        summary="List this page's controls that no action in the session has used.",
        args=NoArguments,
        result=Covered,
        handler=coverage,
        drives=False,
        needs=Needs.PAGE,
    ),
]
