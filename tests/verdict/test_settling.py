"""When an action is over, told to the reducer one look at a time."""

import pytest

from reticle_cdp.model.proof.records import Attribution
from reticle_cdp.verdict.settling import Look, PageReport, Settling, advance, terms
from tests.support.claims import SAVED
from tests.support.evidence import APP, OPEN, sent, window

START = 100.0


class Action:
    """Times are in seconds since its input."""

    def __init__(self):
        self.state = Settling(predicate=window(SAVED)[0], opened_at=START, input_ended=START, began=START)

    def is_settled(self, at, *requests, frames=1, took=0, **report):
        reports = (PageReport(**{"idle": True} | report),) * frames
        now, evidence = START + at, window(SAVED, *requests)[1]
        self.state, pace = advance(
            self.state, Look(asked_at=now - took, now=now, reports=reports, evidence=evidence, claim_met=True)
        )
        return pace.settled


def read(at, ended=None, kind="Fetch", attribution=Attribution.ACTION):
    progress = OPEN if ended is None else {"ended_at": START + ended}
    return sent(url=APP + "/list", method="GET", at=START + at, resource_type=kind, attribution=attribution, **progress)


def test_followed_work_is_answered_at_once():
    assert Action().is_settled(0.02, sent(at=START, ended_at=START + 0.01), since_step_ms=1)


@pytest.mark.parametrize("pending", ["timer", "task", "request", "chunk"])
def test_what_the_page_has_pending_holds(pending):
    assert not Action().is_settled(5, idle=False, **{pending: 1})


def test_escaped_work_gets_a_second_of_quiet_which_each_link_renews():
    action = Action()
    assert not action.is_settled(0.95, since_escape_ms=950)
    assert not action.is_settled(2.65, since_escape_ms=950)
    assert action.is_settled(2.75, since_escape_ms=1050)


def test_a_page_that_loaded_before_we_attached_gets_that_quiet_too():
    assert [Action().is_settled(at, late=True) for at in (0.95, 1.05)] == [False, True]


def test_a_lazy_script_gets_half_of_it():
    script = read(0, 0.1, "Script")
    action = Action()
    assert [action.is_settled(at, script) for at in (0.55, 0.65)] == [False, True]


@pytest.mark.parametrize("kind", ["Image", "Font", "Media"])
def test_an_asset_is_awaited_for_a_second_at_most(kind):
    assert [Action().is_settled(at, read(0, kind=kind)) for at in (0.9, 1.2)] == [False, True]
    assert [Action().is_settled(at, read(0, 0.2, kind)) for at in (0.21, 0.4)] == [False, True]


def test_past_the_cutoff_an_untraced_read_holds_only_if_a_step_may_have_sent_it():
    adopted = read(2, attribution=Attribution.ADOPTED)
    assert not Action().is_settled(2.1, adopted, since_step_ms=100)
    assert Action().is_settled(2.1, adopted, since_step_ms=1500)


def test_a_chain_that_renews_itself_is_let_go_at_the_cutoff():
    assert not Action().is_settled(0.6, read(0.5, attribution=Attribution.RENEWING))
    assert Action().is_settled(1.6, read(1.5, attribution=Attribution.RENEWING), since_step_ms=100)


def test_a_write_moves_the_cutoff():
    action = Action()
    action.is_settled(0.9, sent(at=START + 0.7, ended_at=START + 0.8))
    assert terms(action.state, START + 1, START + 9, None).cutoff_ms == pytest.approx(800)


def test_several_frames_must_be_still_twice():
    action = Action()
    assert [action.is_settled(at, frames=2) for at in (0.01, 0.02)] == [False, True]


def test_a_frame_that_worked_while_it_was_asked_may_have_woken_another():
    action = Action()
    assert not action.is_settled(0.15, frames=2, took=0.15, since_step_ms=12)
    assert not action.is_settled(0.3, frames=2, took=0.15, since_step_ms=2)
    assert action.is_settled(0.31, frames=2, took=0.01, since_step_ms=12)
