"""Freezes what a tab has seen into evidence."""

from msgspec.structs import replace

from ...browser import dom
from ...browser.network import bodies
from ...browser.tab import Tab
from ...browser.worlds import in_main_world
from ...capture.window import Window
from ...claims.claim import leaves
from ...claims.events import EventClaim
from ...model.errors import ReticleError
from ...model.proof.evidence import Evidence, ProjectConfig
from ...model.proof.records import Attribution
from ...page.bridge import Handle, PageCall
from ...predicates import Predicate
from ...predicates.animation import AnimationClaim
from ...verdict.questions import bodies_needed, earliest_cursor

ANIMATED_AS = PageCall[[str | Handle], list[int] | None]("animatedAs")


def events_in(tab: Tab, window: Window, predicate: Predicate | None, config: ProjectConfig) -> Evidence:
    events = window.events(tab.journal, earliest_cursor(predicate, window.since))
    cursors = [window.since, *(leaf.since or 0 for leaf in leaves(predicate) if isinstance(leaf, EventClaim))]
    # An empty window would prove any absence.
    ahead = f"`since` {max(cursors)} is not a cursor of this session" if max(cursors) > tab.journal.cursor else None
    obstacle = ahead or events.obstacle
    return replace(
        events, app_url=tab.url, config=config, loss=tab.loss, error_page=bool(tab.tree.failed_url), obstacle=obstacle
    )


async def close_unread_replies(tab: Tab, window: Window) -> None:
    unread = [r for r in tab.journal.ledger.since(window.since) if r.open and r.status is not None and not r.asset]
    await bodies.close_unread(tab, [r for r in unread if window.attribute(r) is not Attribution.BACKGROUND])


async def read_bodies(tab: Tab, predicate: Predicate | None, evidence: Evidence) -> None:
    await bodies.fill_requests(tab, (r for r in evidence.requests if r.attribution is not Attribution.BACKGROUND))
    await bodies.fill_responses(tab, bodies_needed(predicate, evidence))


async def name_animation_targets(tab: Tab, predicate: Predicate | None, evidence: Evidence) -> str | None:
    """Mark each animation with the claim's targets that it ran on. Gives the obstacle, if a target cannot be used."""
    for target in {leaf.target for leaf in leaves(predicate) if isinstance(leaf, AnimationClaim) and leaf.target}:
        for frame in await tab.documents():
            if not frame.document:
                continue
            main = await frame.document.main()
            try:
                named: str | Handle = target
                if dom.refs.is_ref(target):
                    located = await dom.locate(tab, target)
                    if located.frame is not frame:
                        continue
                    named = await in_main_world(located)
                numbers = await ANIMATED_AS(main, named)
            except ReticleError:
                numbers = None
            if numbers is None:
                return f"The animation target {target!r:.80} is neither a live ref, a test id nor valid CSS"
            for animation in evidence.animations:
                if animation.born == frame.born and animation.element in numbers:
                    animation.targets += (target,)
    return None
