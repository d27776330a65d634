"""What a person's own input does to a verdict."""

import pytest

from reticle_cdp.capture.attribution import attribute, is_an_extensions
from reticle_cdp.capture.journal import Journal
from reticle_cdp.model.proof.evidence import Interference
from reticle_cdp.model.proof.records import LOAD_JOB, Attribution, CallSite, Cause, Record
from tests.support.claims import ONCE, SAVED
from tests.support.evidence import APP, OPEN, judge, sent

PRESSED, MINGLED = Interference(20, 20, False), Interference(20, 20, True)
THEIR_FAILURE = sent(30, 500, APP + "/api/other", attribution=Attribution.BACKGROUND)


@pytest.mark.parametrize(
    ("claim", "requests", "person", "verified"),
    [
        (SAVED, [sent()], None, "yes"),
        (SAVED, [sent()], PRESSED, "unknown"),
        (ONCE, [sent(), THEIR_FAILURE], PRESSED, "yes"),
        (ONCE, [sent()], MINGLED, "unknown"),
        (ONCE, [sent(30, attribution=Attribution.BACKGROUND)], PRESSED, "no"),
        (ONCE, [sent(30, attribution=Attribution.ADOPTED)], PRESSED, "unknown"),
        (ONCE, [sent(), sent(30, 500, APP + "/api/other", attribution=Attribution.UNLABELLED)], PRESSED, "unknown"),
    ],
)
def test_only_what_is_told_apart_decides(claim, requests, person, verified):
    assert judge(claim, *requests, interference=person).verified == verified


@pytest.mark.parametrize(
    ("cause", "whose"),
    [
        (Cause(7, by_person=True), Attribution.BACKGROUND),
        (Cause(7, chain=1, by_person=True), Attribution.UNTRACED),
        (Cause(6, by_person=True), Attribution.DOUBTFUL),
    ],
)
def test_a_loop_that_a_person_began_may_carry_the_actions_work(cause, whose):
    assert attribute(Record(seq=20, cause=cause), 10, frozenset({7})) is whose


def test_input_interferes_with_an_action_that_it_follows_or_whose_window_its_reply_falls_in():
    journal = Journal(lambda: 0.0)
    journal.note_input()
    assert journal.interference(0) is None
    theirs = sent(journal.tick(), cause=Cause(LOAD_JOB, by_person=True), **OPEN)
    journal.add_request(theirs, "frame", "load")
    action = journal.mark(1).since
    assert journal.interference(action) is None
    theirs.answered_seq = journal.tick()
    journal.note_input()
    assert journal.interference(action) == Interference(theirs.answered_seq, journal.cursor, False)
    assert journal.interference(journal.cursor) is None


@pytest.mark.parametrize(
    ("due", "new_document", "seconds", "persons"),
    [(1, True, 0, False), (0, True, 0, True), (1, False, 0, True), (1, True, 2, True)],
)
def test_a_key_in_an_unarmed_document_is_ours_only_if_we_just_sent_it(due, new_document, seconds, persons):
    now = 0
    journal = Journal(lambda: now)
    action = journal.mark(1).since
    journal.expect_keys(due)
    now += seconds
    journal.note_unarmed_key(journal.tick() if new_document else 0)
    assert bool(journal.interference(action)) is persons


def test_work_is_an_extensions_only_if_none_of_it_can_be_the_apps():
    theirs, apps = CallSite("chrome-extension://abc/main.js", 0, 0), CallSite(APP + "/app.js", 0, 0)
    assert is_an_extensions(sent(stack=(theirs,)))
    assert not is_an_extensions(sent(stack=(theirs, apps))) and not is_an_extensions(sent())
    assert not is_an_extensions(sent(stack=(theirs,), cause=Cause(1, relayed=True)))
