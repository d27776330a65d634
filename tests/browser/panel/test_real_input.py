"""The panel in a visible browser, with a real mouse and keyboard."""

import pytest

from tests.support import eventually
from tests.support.watcher import MESSAGE, Watcher

pytestmark = pytest.mark.slow


def join(reticle, visible, url):
    watcher = Watcher(visible.open(url))
    eventually(reticle.sessions, "the session")
    reticle.look()
    watcher.box("region", "Reticle")
    return watcher


def test_real_keys_and_the_agents_do_not_mix(visible, reticle, site):
    watcher = join(reticle, visible, site.page("<input aria-label=Name>"))
    theirs, ours = "not that one, the other", "another name that there is " * 4
    watcher.tab.press("textbox", MESSAGE)
    eventually(lambda: watcher.focused() == MESSAGE, "the box to take the focus")
    typing = reticle.begin("reticle_act", target={"label": "Name"}, action="type", args={"text": ours})
    eventually(lambda: watcher.tab.evaluate("$('input').value"), "the agent's first key")
    visible.desktop.type(theirs)
    typing.result(60)
    visible.desktop.keys("Return")
    watcher.sees("you: ")
    assert (watcher.tab.evaluate("$('input').value"), reticle.look()["control"]["guidance"]) == (ours, [theirs])


def test_the_shortcut_pauses_over_a_modal_and_a_double_click_resumes(visible, reticle, site):
    watcher = join(reticle, visible, site.page("<dialog><input aria-label=Name></dialog>", "$('dialog').showModal()"))
    watcher.tab.click("input")
    visible.desktop.keys("alt+shift+r", "Return", "Escape")
    watcher.sees("PAUSED")
    eventually(lambda: watcher.focused() == "Name", "the dialog to have the focus again")
    watcher.tab.press("button", "Resume", times=2)
    watcher.tab.press("textbox", MESSAGE)
    visible.desktop.type("go on")
    visible.desktop.keys("Return")
    watcher.sees("you: go on")
    assert reticle.look()["control"] == {"state": "active", "guidance": ["go on"]}
