"""All that comes before an action's input: aim at its control, read the page, and tell the page whose input it is."""

from contextlib import suppress

from ...actions.core import running
from ...actions.core.registry import Gesture
from ...browser.development.element_sources import Clues, clues_of
from ...browser.tab import Tab
from ...cdp.connection import CdpError, Detached, NoReply, Rejected, all_of
from ...page.bridge import NotInstalled, PageCall
from ..call import Call
from .proof import Anchoring
from .readings import Readings
from .settling import ARM

Prepared = tuple[running.Aim, Clues | None]
EXPECT_INPUT = PageCall[[int], bool]("expectInput")


async def prepare(call: Call, gesture: Gesture, readings: Readings, job: int, find_ms: float) -> Prepared:
    tab = call.tab
    deadline = tab.journal.clock() + call.seconds(find_ms)
    tokens = set(tab.state(Anchoring).wanted_by.values())
    try_at_once = gesture.kind.aims_at_once and len(tab.frames) == 1 and not tokens
    while True:
        try:
            if try_at_once:
                try_at_once = False
                if prepared := await _all_at_once(call, gesture, readings, job):
                    return prepared
            aim = await running.aim(tab, gesture, project=call.workspace.root, deadline=deadline, recorded_with=tokens)
            if aim.secret and gesture.args and gesture.kind.types_value:
                call.services.redactor.remember(str(gesture.args.value or gesture.args.text or ""))
            _, _, clues = await all_of(readings.take_before(), arm(tab, job), _clues_to(aim))
            return aim, clues
        except CdpError as error:
            # Nothing has been sent yet, so a page that navigated under us is simply aimed at again.
            readings.stop()
            tab.require_present()
            if isinstance(error, NoReply) or tab.journal.clock() > deadline:
                raise
            await tab.changed(0.02)


async def _all_at_once(call: Call, gesture: Gesture, readings: Readings, job: int) -> Prepared | None:
    """Aim, read and arm in one round trip. If the control is not there and in view, undo it and return None."""
    tab = call.tab
    document = (await tab.app_documents())[0]
    main, prepared = await document.main(), None

    async def aim_with_clues() -> Prepared | None:
        aim = await running.aim_at_once(tab, gesture, call.workspace.root)
        return (aim, await _clues_to(aim)) if aim and aim.spot and not aim.spot.scrolled else None

    try:
        hears_first, aimed, _ = await all_of(EXPECT_INPUT(main, job), aim_with_clues(), readings.take_before())
        if aimed and not hears_first:
            await ARM(main, job)
        prepared = aimed if document.alive and len(tab.frames) == 1 else None
    finally:
        if prepared is None:
            EXPECT_INPUT.notify(main, 0)
            readings.stop()
    return prepared


async def _clues_to(aim: running.Aim) -> Clues | None:
    """Read these first: the action may remove its control, and with it what the framework knows of it."""
    return await clues_of(aim.spot.located) if aim.spot and aim.spot.located.document.has_framework else None


async def arm(tab: Tab, job: int) -> None:
    """From here on, input in any of the tab's frames is the job's."""
    top, *children = await tab.app_documents()
    for child in children:
        with suppress(Rejected, Detached, NotInstalled):
            await ARM(await child.main(), job)
    await ARM(await top.main(), job)
