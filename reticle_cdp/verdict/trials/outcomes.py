"""The rule: a failure must look different from success, from nothing, from waiting, and from having no data."""

import json
import re
from dataclasses import dataclass
from typing import NamedTuple

from ...model.faults import TrialOutcome as Outcome
from ...model.screens import LONGEST_QUOTE, Kind, Mark, Screen, Take
from ...model.support.printing import clip
from .likeness import Known, exactly, gist, gists, has_debris

# Two runs of a page are never quite in step, so a mark must come this much sooner than it does by waiting to be new.
OUT_OF_STEP_SECONDS = 2.5
_TELLING = (Kind.ALERT, Kind.NATIVE_DIALOG, Kind.TEXT, Kind.DIALOG, Kind.INVALID, Kind.ROUTE, Kind.ICON)
_SENTENCE_END = re.compile(r"[.!] ")
_URGENT = (Kind.ALERT, Kind.NATIVE_DIALOG)
_WORDED = (Kind.ALERT, Kind.NATIVE_DIALOG, Kind.TEXT)


@dataclass(frozen=True)
class References:
    """What the same action looks like when its request does not fail."""

    waiting: Take | None = None
    success: Take | None = None
    empty: Take | None = None
    """For a read: after a reply whose lists are empty."""
    values: frozenset[str] = frozenset()
    """Those of the real reply."""
    typed: tuple[str, ...] = ()
    """What the user typed on the way."""
    claimed: tuple[str, ...] = ()
    """The texts that the claim takes for success."""
    is_read: bool = False


class Finding(NamedTuple):
    outcome: Outcome
    seen: str | None = None
    """A clause that can follow "when the request fails", or for `handled` the notice."""


def under_failure(trial: Take, refs: References) -> Finding:
    """For `server-error` and `offline`. The first rule that applies decides."""
    end, notices = trial.end, _notices(trial, refs)
    if end.overlay and not trial.before.overlay:
        return Finding(Outcome.CRASH, "an uncaught error brings up the development overlay")
    if _is_blank(end) and not notices:
        return Finding(Outcome.CRASH, "the page is left blank")
    if was_not_needed(trial, refs):
        return Finding(Outcome.HANDLED, _in_words(notices))
    if not notices and _differs_in_numbers_alone(trial, refs):
        return Finding(Outcome.UNTRIED, "only some numbers differ from success, and they may differ on any load")
    if not notices and _is_still_waiting(trial, refs):
        return Finding(Outcome.STUCK, f"the page waits for good{_what_waits(trial, refs)}")
    if _stays_disabled(trial, refs):
        return Finding(Outcome.STUCK, "the control stays disabled, so the user cannot try again")
    if notices:
        if _told_of_success_too(trial, refs, notices):
            return Finding(
                Outcome.UNTRIED, "the page tells of success, and shows something else that need not be an error"
            )
        if refs.is_read and len(notices) > 1 and all(m.kind is Kind.TEXT and m.text in end.listed for m in notices):
            return Finding(Outcome.UNTRIED, "the page shows other rows, which may be made-up data and no notice")
        if lost := _lost_input(trial, refs):
            return Finding(Outcome.INPUT_LOST, f"the page says so and throws away the typed {_quote(lost)}")
        return Finding(Outcome.HANDLED, _in_words(notices))
    if not refs.is_read and (screen := _first_like_success(trial, refs)):
        gained = _gained(trial.before, screen)
        claimed = [mark for mark in gained if _is_claimed(mark, refs)]
        shown = _quoted(claimed or gained, "still says ", "looks just as after success")
        return Finding(Outcome.FALSE_SUCCESS, f"the page {shown}")
    if refs.empty and _shows_no_data(end, refs.empty, refs):
        shown = _quoted(_gained(refs.success.end if refs.success else Screen(), end), ": ", "")
        return Finding(Outcome.SHOWN_AS_EMPTY, f"the page looks as if there were no data{shown}")
    return Finding(Outcome.SILENT_FAILURE, "the page gives no sign of it")


def under_delay(trial: Take, *, sent_twice: bool) -> Finding:
    """For `slow`. A page may well be blank while it waits."""
    if trial.end.overlay and not trial.before.overlay:
        return Finding(Outcome.CRASH, "an uncaught error brings up the development overlay")
    if sent_twice:
        return Finding(Outcome.DOUBLE_SUBMIT, "a second press sends it again, with no idempotency key")
    return Finding(Outcome.HANDLED)


def under_reordering(trial: Take, overtaken: Screen | None, success: Take) -> Finding:
    """`overtaken` is the screen after the newer reply and before the older; None if no newer read was sent."""
    end = trial.end
    if (end.overlay and not trial.before.overlay) or _is_blank(end):
        return Finding(Outcome.CRASH, "the page breaks down")
    if exactly(end) == exactly(success.end):
        return Finding(Outcome.HANDLED)
    if overtaken is not None and exactly(end) == exactly(overtaken):
        return Finding(Outcome.HANDLED)
    if overtaken is None or (gists(end) == gists(success.end) and exactly(overtaken) != exactly(success.end)):
        return Finding(Outcome.UNTRIED, "the page ends unlike its run in order, but not clearly on the older reply")
    shown = _quoted(_gained(overtaken, end), ": ", "")
    return Finding(Outcome.STALE_RESPONSE, f"the page ends on the older reply{shown}")


def was_not_needed(trial: Take, refs: References) -> bool:
    """Whether a read failed, and the page ends as after success all the same."""
    return refs.is_read and refs.success is not None and exactly(trial.end) == exactly(refs.success.end)


def _marks_of(*takes: Take | None) -> list[Mark]:
    return [mark for take in takes if take for screen in (take.before, *take.screens) for mark in screen.marks]


def _notices(trial: Take, refs: References) -> dict[Mark, Screen]:
    """Each mark that is in no reference screen, with the screen on which it first showed."""
    earlier = [mark for screen in (trial.before, *trial.screens) if not screen.failures for mark in screen.marks]
    known = Known({*earlier, *_marks_of(refs.success, refs.empty)}, refs.values)
    waited: dict[object, float] = {}
    for screen in (refs.waiting.before, *refs.waiting.screens) if refs.waiting else ():
        for mark in screen.marks:
            waited.setdefault(gist(mark), screen.at)
    first = {
        mark: screen
        for screen in reversed(trial.screens)
        for mark in reversed(screen.marks)
        # "Loading" may show on the way to success too, where it was not recorded.
        if (not screen.loading or mark.kind in _URGENT) and mark.text not in screen.covered
    }
    return {
        mark: screen
        for mark, screen in reversed(first.items())
        if mark.kind in _TELLING
        and (gist(mark)[1] or mark.kind not in (Kind.TEXT, Kind.ALERT))
        # An app that gives up waiting shows the same message, but later.
        and waited.get(gist(mark), float("inf")) > screen.at + OUT_OF_STEP_SECONDS
        and mark not in known
    }


def _is_blank(screen: Screen) -> bool:
    return all(mark.kind in (Kind.ROUTE, Kind.NATIVE_DIALOG) for mark in screen.marks)


def _gained(before: Screen, after: Screen) -> list[Mark]:
    known = gists(before)
    return [mark for mark in after.marks if gist(mark) not in known and gist(mark)[1]]


def _differs_in_numbers_alone(trial: Take, refs: References) -> bool:
    """Whether nothing ties the difference to the failure: no debris, no missing value, no likeness to another state."""
    end = trial.end
    if not (refs.is_read and refs.success) or gists(end) != gists(refs.success.end):
        return False
    missing, extra = exactly(refs.success.end) - exactly(end), exactly(end) - exactly(refs.success.end)
    numbers = {number for mark in missing for number in re.findall(r"\d+(?:\.\d+)?", mark.text)}
    alike = any(other and exactly(other.end) == exactly(end) for other in (refs.waiting, refs.empty))
    return not (alike or numbers & refs.values or any(map(has_debris, extra)))


def _is_still_waiting(trial: Take, refs: References) -> bool:
    now, before = gists(trial.end), gists(trial.before)
    if not refs.waiting or not any(gists(screen) == now for screen in refs.waiting.screens):
        return False
    # A toast from an earlier action goes by itself, so text that is gone is no sign of waiting.
    if not (now - before or any(kind is Kind.CONTROL for kind, _ in before - now)):
        return False
    if refs.is_read or not refs.success:
        return True
    signs = Known(_signs_of_success(refs.success, refs.waiting), refs.values)
    went_on = any(mark in signs for screen in trial.screens for mark in _gained(trial.before, screen))
    return not (went_on or _is_as_after(trial, trial.end, refs.success, refs.values))


def _what_waits(trial: Take, refs: References) -> str:
    success = refs.success.end if refs.success else Screen()
    shown = _gained(Screen(marks=(*trial.before.marks, *success.marks)), trial.end)
    return _quoted(shown, ", saying ", "") or _quoted(_gained(trial.end, success), ", and never shows ", "")


def _signs_of_success(success: Take, waiting: Take | None) -> list[Mark]:
    while_waiting = Known(_marks_of(waiting))
    return [mark for mark in _gained(success.before, success.end) if mark not in while_waiting]


def _is_as_after(trial: Take, screen: Screen, success: Take, values: frozenset[str]) -> bool:
    """Whether the screen changed just as the real one did. The two may have differed a little to begin with."""
    ours, real = _gained(trial.before, screen), _gained(success.before, success.end)
    in_real, shown = Known(success.end.marks, values), gists(screen)
    return all(mark in in_real for mark in ours) and all(
        gist(wanted) in shown or any(map(Known([wanted], values).__contains__, ours)) for wanted in real
    )


def _stays_disabled(trial: Take, refs: References) -> bool:
    if trial.end.control != "disabled" or not refs.success or refs.success.end.control == "disabled":
        return False
    return not any(mark.kind is Kind.CONTROL for mark in _gained(trial.before, trial.end))


def _first_like_success(trial: Take, refs: References) -> Screen | None:
    """A screen after the last failure that has moved as success does. It need not be the last, since a toast goes."""
    if not (success := refs.success):
        return None
    gained = Known(_gained(success.before, success.end), refs.values)
    lost = (gists(success.before) - gists(success.end)) & gists(trial.before)
    counted = exactly(success.end) - exactly(success.before)

    def is_like(screen: Screen) -> bool:
        if any(mark in gained for mark in _gained(trial.before, screen)):
            return True
        if lost and 2 * len(lost - gists(screen)) > len(lost):
            return True
        if counted & (exactly(screen) - exactly(trial.before)):
            return True
        return exactly(success.end) == exactly(success.before) and exactly(screen) == exactly(trial.before)

    after = [screen for screen in trial.screens if screen.failures == trial.end.failures and not screen.loading]
    # What an optimistic page takes back within a moment does not count.
    lasting = [one for one, following in zip(after, [*after[1:], None], strict=True) if _lasts(one, following)]
    return next(filter(is_like, lasting), None)


def _lasts(screen: Screen, following: Screen | None) -> bool:
    return following is None or following.at - screen.at >= 0.5


def _told_of_success_too(trial: Take, refs: References, notices: dict[Mark, Screen]) -> bool:
    """A page that takes a failure for success goes on to screens that the real one never shows, such as a list with
    no new row; and the real action's timers are not skipped. So beside a sign of success, only an alert is a notice,
    and beside the very words that the claim takes for success, nothing is.
    """
    if refs.is_read or not refs.success:
        return False
    first = min(screen.at for screen in notices.values())
    signs = _signs_of_success(refs.success, refs.waiting)
    claimed = {gist(mark)[1] for mark in signs if _is_claimed(mark, refs)}
    lines = (mark.text for mark in _gained(trial.before, trial.end) if mark.kind in _WORDED)
    if any(gist(Mark(Kind.TEXT, part))[1] in claimed for line in lines for part in _SENTENCE_END.split(line)):
        return True
    if any(mark.kind in _URGENT for mark in notices):
        return False
    # Other words may be common to all of the app's messages, such as the button that closes one.
    sure = [mark for mark in signs if mark.kind is Kind.ROUTE or _is_claimed(mark, refs)]
    sure_signs, words = Known(sure, refs.values), Known((mark for mark in signs if mark.kind in _WORDED), refs.values)
    return any(
        mark in sure_signs or (screen.at < first and not screen.loading and mark in words)
        for screen in trial.screens
        if screen.failures
        for mark in _gained(trial.before, screen)
    )


def _is_claimed(mark: Mark, refs: References) -> bool:
    return mark.kind in _WORDED and any(text.casefold() in mark.text.casefold() for text in refs.claimed)


def _lost_input(trial: Take, refs: References) -> str | None:
    def squeezed(text: str) -> str:
        return "".join(text.casefold().split())

    fields = [squeezed(mark.text) for mark in trial.before.marks if mark.kind is Kind.FIELD]
    page = squeezed("".join(mark.text for mark in trial.end.marks if mark.kind in (Kind.FIELD, Kind.TEXT)))
    entered = [text for text in refs.typed if text.strip() and any(squeezed(text) in field for field in fields)]
    return next((text for text in entered if squeezed(text) not in page), None)


def _shows_no_data(end: Screen, empty: Take, refs: References) -> bool:
    if refs.success and gists(empty.end) == gists(refs.success.end):
        return exactly(end) == exactly(empty.end)
    return gists(end) == gists(empty.end)


def _in_words(notices: dict[Mark, Screen]) -> str | None:
    if not notices:
        return None
    mark = min(notices, key=lambda mark: _TELLING.index(mark.kind))
    if mark.kind in _WORDED and mark.text:
        return clip(mark.text, LONGEST_QUOTE)
    if mark.kind is Kind.ROUTE:
        return f"(goes to {clip(mark.text, LONGEST_QUOTE)})"
    return {Kind.ICON: "(an icon)", Kind.INVALID: "(an invalid field)"}.get(mark.kind, "(a dialog)")


def _quoted(marks: list[Mark], lead: str, otherwise: str) -> str:
    lines = sorted((mark for mark in marks if mark.kind in _WORDED), key=lambda mark: _WORDED.index(mark.kind))
    return lead + _quote(lines[0].text) if lines else otherwise


def _quote(text: str) -> str:
    return json.dumps(clip(text, LONGEST_QUOTE), ensure_ascii=False)
