"""Whatever of ours or the browser's may have kept a claim from holding. The page is asked only once it has failed."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from ...actions.core.running import Aim
from ...browser.dom.probe import probe_of
from ...browser.dom.refs import Located
from ...browser.input.fields import KEY_EVENTS, awaited_events, hears_only_keys
from ...browser.tab import Popup, Tab
from ...capture.journal import Mark
from ...cdp.connection import CdpError
from ...claims.claim import leaves
from ...model.errors import ReticleError
from ...model.page.actions import ActionArgs, Dialog
from ...model.proof.evidence import Hindrance
from ...page.bridge import PageCall
from ...predicates import Predicate
from ...verdict.shape import reads_page

_UNANSWERED_PROMPT = PageCall[[int | None], str | None]("unansweredPrompt")
_TIMER_OF = PageCall[[int], Literal["running", "frozen"] | None]("timerOf")
_ASKS_TO_WAIT = PageCall[[], bool]("asksToWait")
_STILL_WAITING = Hindrance("the page still asks to wait, and the action has a timer pending", "Raise timeout_ms.")
_FROZEN = Hindrance("the clock is frozen, so a timer of the action has not fired", "Advance the clock, and assert.")
_BLANK_POPUP = Hindrance("a new tab has opened, and has no address yet", "Assert there, if it becomes a session.")
UNACKNOWLEDGED = Hindrance("the input may not have reached the page in time", "Look at the page before you repeat it.")
_ABOUT_FILES = {
    "file": Hindrance("the page opened a file picker, and nobody chose a file", "Use the upload action on it."),
    "entry": Hindrance("the zone reads webkitGetAsEntry(), which our drop lacks", "Upload to its file input instead."),
}
MOST_FILLED = 20


class _Filled(list[Located]):
    """The fields that got their text with no keys, since the last action that did not enter text."""


def of_dialogs(dialogs: Sequence[Dialog], args: ActionArgs | None) -> Hindrance | None:
    asked = next((dialog.type for dialog in dialogs if dialog.type != "alert"), None)
    if not asked or (args and args.dialog):
        return None
    return Hindrance(f"we dismissed the page's {asked} dialog", 'Repeat the action with dialog: "accept" in its args.')


def of_popups(opened: Sequence[Popup], predicate: Predicate | None) -> Hindrance | None:
    is_blank = any(popup.loading for popup in opened)
    return _BLANK_POPUP if is_blank and any(map(reads_page, leaves(predicate))) else None


async def in_page(tab: Tab, aim: Aim, mark: Mark) -> Hindrance | None:
    return (
        aim.action.hindrance
        or await _of_prompts(tab, mark)
        or await _of_field(aim)
        or await _of_earlier_fields(tab, aim)
        or await _of_deadline(tab, mark)
    )


def remember_fill(tab: Tab, aim: Aim) -> None:
    """Call this once the action has been judged."""
    filled, field = tab.state(_Filled), aim.spot and aim.spot.located
    filled[:] = [one for one in filled[-MOST_FILLED:] if one != field and aim.action.types_value]
    if field and "keyup" in aim.action.unsent:
        filled.append(field)


async def _of_earlier_fields(tab: Tab, aim: Aim) -> Hindrance | None:
    """An app that copies a field's value on `keyup` has not heard of what we filled in before this action."""
    for field in [] if aim.action.types_value else list(tab.state(_Filled)):
        with suppress(CdpError, ReticleError):  # The app may have replaced the field, or the page.
            if await hears_only_keys(field):
                what = f"the field that was filled before ({field.ref}) listens for keyup, which fill does not send"
                return Hindrance(what, "Enter that text with type, which sends keys.")
    return None


async def _of_deadline(tab: Tab, mark: Mark) -> Hindrance | None:
    """A job that is polled, say. A timer alone may be a toast's, and a spinner alone may never end."""
    with suppress(CdpError):
        document = tab.main_frame.document
        timer = await _TIMER_OF(await document.main(), mark.job) if document else None
        if timer == "frozen":
            return _FROZEN
        if document and timer and await _ASKS_TO_WAIT(await probe_of(document)):
            return _STILL_WAITING
    return None


async def _of_prompts(tab: Tab, mark: Mark) -> Hindrance | None:
    for frame in list(tab.frames.values()):
        with suppress(CdpError):  # The frame may have gone.
            job = None if frame.born > mark.since else mark.job
            if frame.document and (call := await _UNANSWERED_PROMPT(await frame.document.main(), job)):
                what = f"the page called {call:.80}, which needs a person's permission or choice, and got none"
                advice = "Have a person answer the browser's prompt, or claim what the app does without it."
                return _ABOUT_FILES.get(call) or Hindrance(what, advice)
    return None


async def _of_field(aim: Aim) -> Hindrance | None:
    with suppress(CdpError, ReticleError):  # The app may have replaced the field, or the page.
        if aim.spot and aim.action.unsent and (awaited := await awaited_events(aim.spot.located, aim.action.unsent)):
            what = f"the field listens for {' and '.join(sorted(awaited))}, which {aim.action.name} does not send"
            steps = ["use type, which sends keys"] if awaited & KEY_EVENTS else []
            steps += ["press Tab to leave the field, and make the claim on that"] if awaited - KEY_EVENTS else []
            return Hindrance(what, f"Either {'; or '.join(steps)}." if steps[1:] else f"Next, {steps[0]}.")
    return None
