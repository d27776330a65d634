"""Whose work a record is, and which requests are routine."""

import pytest

from reticle_cdp.capture.attribution import attribute
from reticle_cdp.capture.journal import Journal
from reticle_cdp.model.proof.events import Log, Request
from reticle_cdp.model.proof.records import LOAD_JOB, Attribution, CallSite, Cause, Record

SINCE, JOB = 10, 7


@pytest.mark.parametrize(
    ("fields", "whose"),
    [
        ({"cause": Cause(JOB, caused=True)}, Attribution.ACTION),
        ({"cause": Cause(JOB, caused=True), "recurring": True}, Attribution.ACTION),
        ({"cause": Cause(JOB, caused=True, deep=True)}, Attribution.RENEWING),
        ({"cause": Cause(JOB, adopted=True)}, Attribution.ADOPTED),
        ({"cause": Cause(JOB)}, Attribution.UNTRACED),
        ({}, Attribution.UNLABELLED),
        ({"cause": Cause(LOAD_JOB, adopted=True)}, Attribution.DOUBTFUL),
        ({"cause": Cause(JOB - 1, caused=True)}, Attribution.DOUBTFUL),
        ({"cause": Cause(LOAD_JOB, adopted=True), "born": SINCE + 1}, Attribution.ADOPTED),
        ({"cause": Cause(LOAD_JOB, adopted=True), "recurring": True}, Attribution.BACKGROUND),
    ],
)
def test_whose_work_a_record_is(fields, whose):
    assert attribute(Record(seq=20, **fields), SINCE, frozenset({JOB})) is whose


def test_a_request_is_routine_only_if_the_same_one_recurred():
    journal = Journal(lambda: 0.0)

    def beat(body):
        poll = Cause(LOAD_JOB, chain=1, adopted=True, idle=True)
        request = Request(seq=journal.tick(), method="POST", url="http://localhost/sync", request_body=body, cause=poll)
        journal.add_request(request, "frame", "load")
        return request.recurring

    for _ in range(4):
        beat('{"ops":[]}')
    journal.mark(JOB)
    journal.acting = True
    assert [beat('{"ops":["milk"]}'), beat('{"ops":[]}')] == [False, True]


def test_a_beat_that_we_hear_of_late_is_still_routine():
    heard_at = 0.0
    journal, stack = Journal(lambda: heard_at), (CallSite("worker.js", 1, 1),)

    def beat(number):
        sent = {"seq": journal.tick(), "wall_time": 1000 + number / 10, "stack": stack}
        journal.add_request(request := Request(method="POST", url="http://localhost/beat", **sent), None, "")
        return request.recurring

    for number in range(10):
        heard_at = number / 10
        beat(number)
    journal.mark(JOB)
    journal.acting, heard_at = True, 5
    assert [beat(10), beat(11), beat(40)] == [True, True, False]


@pytest.mark.parametrize(("pressed_before", "routine"), [(range(8), False), (range(0, 8, 3), True), ((), True)])
def test_an_error_that_follows_each_press_of_a_person_is_no_habit(pressed_before, routine):
    now = 0
    journal, stack = Journal(lambda: now), (CallSite("app.js", 1, 1),)
    for now in range(9):
        if now in pressed_before:
            journal.note_input()
        journal.acting = now == 8
        journal.add_log(log := Log(seq=journal.tick(), level="error", text="TypeError", stack=stack))
    assert log.recurring is routine


def test_the_next_input_is_whatever_comes_first_after_the_job():
    journal = Journal(lambda: 0.0)
    mark = journal.mark(JOB)
    assert journal.next_input_after(JOB, mark.since) == float("inf")
    journal.note_input()
    pressed = journal.cursor
    second = journal.mark(JOB + 1)
    load = journal.mark(LOAD_JOB)
    assert journal.next_input_after(JOB, mark.since) == pressed
    assert journal.next_input_after(JOB + 1, second.since) == load.since
