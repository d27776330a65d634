"""All that comes before an action's input: aim at its control, read the page, and tell the page whose input it is."""

from contextlib import suppress

from ...browser import input as inputs
from ...browser.development.element_sources import Clues, clues_of
from ...browser.development.frameworks import has_framework
from ...browser.tab import Tab
from ...cdp.connection import CdpError, Detached, NoReply, Rejected, all_of
from ...model.page.actions import Action, Gesture
from ...page.bridge import NotInstalled
from ..call import Call
from .proof import Anchoring
from .readings import Readings

Prepared = tuple[inputs.Aim, Clues | None]
_PRESSES = (Action.CLICK, Action.DBLCLICK)


async def prepare(call: Call, gesture: Gesture, readings: Readings, job: int, find_ms: float) -> Prepared:
    tab = call.tab
    deadline = tab.journal.clock() + call.seconds(find_ms)
    anchored = bool(tab.state(Anchoring).wanted_by)
    hopeful = gesture.action in _PRESSES and len(tab.frames) == 1 and not anchored
    while True:
        try:
            if hopeful:
                hopeful = False
                if prepared := await _all_at_once(call, gesture, readings, job):
                    return prepared
            aim = await inputs.aim(tab, gesture, project=call.workspace.root, deadline=deadline, want_anchor=anchored)
            if aim.secret and gesture.args and gesture.action in (Action.FILL, Action.TYPE):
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
    """Most controls are there and in view, and then one round trip does it. Otherwise it is all taken back."""
    tab = call.tab
    document = (await tab.documents())[0].document
    assert document is not None
    main, prepared = await document.main(), None

    async def aim_with_clues() -> Prepared | None:
        aim = await inputs.aim_at_once(tab, gesture, call.workspace.root)
        return (aim, await _clues_to(aim)) if aim and aim.spot and not aim.spot.scrolled else None

    try:
        aimed, _, hears_first = await all_of(aim_with_clues(), readings.take_before(), main.call("expectInput", job))
        if aimed and not hears_first:
            await main.call("arm", job)
        prepared = aimed if document.alive and len(tab.frames) == 1 else None
    finally:
        if prepared is None:
            main.notify("expectInput", 0)
            readings.stop()
    return prepared


async def _clues_to(aim: inputs.Aim) -> Clues | None:
    """The action may remove its own control, and with it what the framework knows of it."""
    return await clues_of(aim.spot.located) if aim.spot and has_framework(aim.spot.located.document) else None


async def arm(tab: Tab, job: int) -> None:
    """From here on, input in any of the tab's frames is the job's."""
    top, *children = [frame.document for frame in await tab.documents() if frame.document]
    for child in children:
        with suppress(Rejected, Detached, NotInstalled):
            await (await child.main()).call("arm", job)
    await (await top.main()).call("arm", job)
