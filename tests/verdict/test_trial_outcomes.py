"""The outcome of a fault trial, from screens alone."""

import random

import pytest

from reticle_cdp.model.faults import Fault, Trial, TrialOutcome
from reticle_cdp.model.proof.verdicts import Judgement, Reason
from reticle_cdp.model.screens import Kind, Mark, Screen, Take
from reticle_cdp.verdict.trials.outcomes import References, under_failure, under_reordering
from reticle_cdp.verdict.trials.summing import with_trials

TYPED = Mark(Kind.FIELD, "Maidenhair fern")
FRAME = (Mark(Kind.ROUTE, "/"), Mark(Kind.TEXT, "Plants"), Mark(Kind.CONTROL, "Add"))


def screen(*shown, at=0.2, failures=1, control="usable", **more):
    marks = (Mark(Kind.TEXT, one) if isinstance(one, str) else one for one in shown)
    return Screen(marks=(*FRAME, *marks), at=at, failures=failures, control=control, **more)


def take(*screens):
    return Take(screen(TYPED, at=0, failures=0), screens)


def of_write(*screens, waiting=("Adding…", TYPED), success=("Added Ivy as #7 at 10:02 AM",), late=()):
    refs = References(
        waiting=take(screen(*waiting, failures=0), *late),
        success=success and take(screen(*success, failures=0)),
        values=frozenset({"ivy", "7"}),
        typed=(TYPED.text,),
        claimed=("Added",),
    )
    return under_failure(take(*screens), refs)


WRITES = {
    "a message": ([screen("No luck", TYPED)], "handled"),
    "a message in Japanese, with a number in it": ([screen("3件の保存に失敗", TYPED)], "handled"),
    "a toast that has gone": ([screen("No luck", TYPED), screen(TYPED, at=3)], "handled"),
    "an icon alone": ([screen(Mark(Kind.ICON, "M12 2"), TYPED)], "handled"),
    "an invalid field alone": ([screen(Mark(Kind.INVALID, "Plant"), TYPED)], "handled"),
    "a native dialog with no words": ([screen(Mark(Kind.NATIVE_DIALOG, "undefined"), TYPED), screen(TYPED)], "handled"),
    "the text kept outside its field": ([screen("Could not add Maidenhair fern")], "handled"),
    "the text thrown away": ([screen("No luck")], "input-lost"),
    "success with debris": ([screen("Added undefined as #NaN at Invalid Date")], "false-success"),
    "success with a value missing": ([screen("Added as # at 9:15 PM")], "false-success"),
    "a success toast that has gone": ([screen("Added Ivy as #8 at"), screen(at=4)], "false-success"),
    "success, and later something that success may show too": (
        [screen("Added Ivy as #8 at"), screen("All plants", at=3)],
        "untried",
    ),
    "success, beside a list that lacks the new row": ([screen("Added Ivy as #8 at", "No plants yet")], "untried"),
    "success, beside an alert": ([screen("Added Ivy as #8 at", Mark(Kind.ALERT, "No luck"), TYPED)], "untried"),
    "success, in the line of an error": ([screen("No luck. Added Ivy as #8 at", TYPED)], "untried"),
    "a message behind a dialog": ([screen("No luck", TYPED, covered=("No luck",))], "silent-failure"),
    "success, by way of a reload of the list": (
        [screen("Loading", loading=True), screen("Added Ivy as #8 at")],
        "false-success",
    ),
    "nothing": ([screen(TYPED)], "silent-failure"),
    "only debris and a number": ([screen("undefined", "500", TYPED)], "silent-failure"),
    "a spinner that a retry adds": ([screen(Mark(Kind.BUSY), TYPED), screen(TYPED, at=2)], "silent-failure"),
    "waiting for ever": ([screen("Adding…", TYPED)], "stuck"),
    "a message, and a dead button": ([screen("No luck", TYPED, control="disabled")], "stuck"),
    "a dead button, and another offered": (
        [screen("Retry", Mark(Kind.CONTROL, "Retry"), TYPED, control="disabled")],
        "handled",
    ),
    "a blank page": ([Screen(marks=FRAME[:1], failures=1)], "crash"),
    "a message under the overlay": ([screen("No luck", TYPED, overlay=True)], "crash"),
}


@pytest.mark.parametrize("name", WRITES)
def test_a_failed_write(name):
    screens, outcome = WRITES[name]
    assert of_write(*screens).outcome == outcome


def test_an_optimistic_page_is_not_stuck():
    assert of_write(screen("Added"), waiting=("Added",), success=("Added",)).outcome == "false-success"


def test_a_page_that_tells_of_success_and_then_ends_as_it_waited_is_not_stuck():
    screens = screen("Ivy", "Added"), screen("Ivy", at=5)
    assert of_write(*screens, waiting=("Ivy",), success=("Ivy", "Added")).outcome == "false-success"


def test_a_message_that_waiting_brings_only_much_later_is_a_notice():
    late = [screen("No luck", TYPED, at=10, failures=0)]
    assert of_write(screen("No luck", TYPED), late=late) == ("handled", "No luck")
    assert of_write(screen(TYPED), screen("No luck", TYPED, at=9), late=late).outcome != "handled"


def test_the_same_native_dialog_as_success_shows_is_no_notice():
    added = Mark(Kind.NATIVE_DIALOG, "Added")
    assert of_write(screen(added), screen(), success=(added,)).outcome == "false-success"


@pytest.mark.parametrize(
    ("shown", "outcome"),
    [
        (("Fern", "Total: 23", "took 5 ms"), "handled"),
        (("Could not load",), "handled"),
        (("Loading",), "stuck"),
        (("No plants", "Total: 0"), "shown-as-empty"),
        (("Fern", "Total: undefined", "took 5 ms"), "silent-failure"),
        (("Fern", "Total: 0", "took 5 ms"), "silent-failure"),
        (("Fern", "Total: 23", "took 9 ms"), "untried"),
    ],
)
def test_a_failed_read(shown, outcome):
    def load(*shown):
        return Take(Screen(), (screen(*shown, control=None),))

    success, empty = load("Fern", "Total: 23", "took 5 ms"), load("No plants", "Total: 0")
    refs = References(load("Loading"), success, empty, frozenset({"fern", "23"}), is_read=True)
    assert under_failure(load(*shown), refs).outcome == outcome


@pytest.mark.parametrize(
    ("overtaken", "end", "outcome"),
    [
        ("For ivy", "For ivy", "handled"),
        ("Searching", "For ivy", "handled"),
        ("For ivy", "For i", "stale-response"),
        (None, "For i", "untried"),
    ],
)
def test_replies_out_of_order(overtaken, end, outcome):
    finding = under_reordering(take(screen(end)), overtaken and screen(overtaken), take(screen("For ivy")))
    assert finding.outcome == outcome


def test_no_mix_of_what_the_references_show_passes_for_a_notice():
    chance = random.Random(0)
    lines = ["Adding…", TYPED, "Added Ivy as #{} at 1:15 pm", "Added as #{} at", "NaN", "{} minutes ago"]
    for _ in range(300):
        picks = [chance.sample(lines, chance.randint(0, 4)) for _ in range(chance.randint(1, 3))]
        screens = [
            screen(*(one.format(chance.randint(0, 999)) if isinstance(one, str) else one for one in pick), at=at)
            for at, pick in enumerate(picks)
        ]
        assert of_write(*screens).outcome.is_defect, picks


@pytest.mark.parametrize(
    ("real", "found", "reason"),
    [
        (Reason.PROVED, ["handled"], Reason.PROVED),
        (Reason.PROVED, [], Reason.PROVED),
        (Reason.PROVED, ["handled", "untried"], Reason.FAULTS_UNTRIED),
        (Reason.PROVED, ["untried", "stuck"], Reason.FAULT_MISHANDLED),
        (Reason.UNSETTLED, ["stuck"], Reason.UNSETTLED),
    ],
)
def test_only_a_pass_is_changed(real, found, reason):
    trials = [Trial(fault=Fault.OFFLINE, outcome=TrialOutcome(one), because="It did.") for one in found]
    assert with_trials(Judgement(reason=real, because="", held=True), trials).reason is reason


@pytest.mark.parametrize(("rows", "outcome"), [(("Sample order", "Demo widget"), "untried"), (("No luck",), "handled")])
def test_rows_of_other_data_are_no_notice_of_a_failed_read(rows, outcome):
    refs = References(success=take(screen("Fern", failures=0)), is_read=True)
    assert under_failure(take(screen(*rows, listed=rows)), refs).outcome == outcome
