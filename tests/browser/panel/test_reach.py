"""The panel can be reached whatever the page has put on top, by pointer and by keyboard."""

import pytest

from tests.support import eventually
from tests.support.watcher import MESSAGE, SHIFT, watch

COVER = "style='position: fixed; inset: 0; width: auto; height: auto; margin: 0; background: white'"
TRAP = """
$('#first').focus();
document.addEventListener('focusin', (event) => $('#trap').contains(event.target) || $('#first').focus(), true);
document.addEventListener('keydown', (event) => {
  if (event.key === 'Tab' && event.target === $('#last')) event.preventDefault(), $('#first').focus();
  if (event.key === 'Escape') $('#trap').remove();
}, true);
"""


@pytest.fixture
def reticle(make_reticle):
    return make_reticle(present=True)


@pytest.mark.parametrize(
    ("html", "opening", "state"),
    [
        (f"<div id=top popover {COVER}>Menu</div>", "showPopover()", ":popover-open"),
        ("<div id=top>Slides</div>", "requestFullscreen()", ":fullscreen"),
        ("<canvas id=top></canvas>", "requestFullscreen()", ":fullscreen"),
    ],
    ids=["popover", "full screen", "full-screen canvas"],
)
def test_it_works_over_the_top_layer_and_leaves_that_open(reticle, person, site, html, opening, state):
    watcher = watch(reticle, person, site.page("<button>Save</button>" + html, click=f"$('#top').{opening}"))
    reticle.click()
    is_open = f"$('#top').matches('{state}')"
    eventually(lambda: watcher.tab.evaluate(is_open), "it to open")

    def click_panel(across, up):
        # An inert panel is in no accessibility tree, so its buttons are found by where they are drawn.
        # The window is measured each time, as it may take its full-screen size after the element has opened.
        width, height = watcher.tab.evaluate("[innerWidth, innerHeight]")
        watcher.tab.click_at(width / 2 + across, height - up)

    def pause():
        click_panel(75, 215)
        return reticle.look().get("control")

    assert eventually(pause, "Pause to work")["state"] == "paused"
    click_panel(0, 38)
    watcher.type("hold on")
    watcher.key("Enter")
    assert eventually(lambda: reticle.look()["control"]["guidance"], "the message") == ["hold on"]
    assert watcher.tab.evaluate(is_open)


def test_the_shortcut_leads_out_of_a_focus_trap_and_back(reticle, person, site):
    html = "<div id=trap role=dialog><input id=first aria-label=Name><button id=last>Done</button></div>"
    watcher = watch(reticle, person, site.page(html, TRAP))
    watcher.summon()
    watcher.key("Enter")
    watcher.sees("PAUSED")
    watcher.tab_to(MESSAGE)
    watcher.type("by key")
    watcher.key("Enter")
    watcher.tab_to("Resume")
    watcher.key("Escape")
    assert watcher.focused() == "Name"
    watcher.summon()
    watcher.tab_to("Flag a bug", SHIFT)
    watcher.key("Enter")
    watcher.tab_to("Done")
    watcher.key("Enter")
    watcher.note("too small")
    control = reticle.look()["control"]
    assert (control["guidance"], control["flags"][0]["label"]) == (["by key"], 'button "Done"')


def test_the_keyboard_reaches_it_from_a_frame_moves_it_and_shrinks_it(reticle, person, site):
    inner = site.page("<input style='position: fixed; inset: 0; width: 100%'>", path="/in")
    watcher = watch(reticle, person, site.page(f"<iframe src='{inner}'></iframe>"))
    watcher.tab.click("iframe")
    watcher.summon()
    left, top, *_ = watcher.box("region", "Reticle")
    watcher.key("ArrowUp")
    assert watcher.box("region", "Reticle")[:2] == pytest.approx((left, top - 40), abs=1)
    watcher.tab_to("Shrink to a dot")
    watcher.key("Enter")
    watcher.key("ArrowLeft", SHIFT)
    watcher.key("Escape")
    reticle.navigate(reload=True)
    left, top, right, bottom = watcher.box("region", "Reticle")
    assert left < 20 and right - left == bottom - top < 32
    watcher.summon()
    assert watcher.focused() == "Pause" and watcher.control("log", "Transcript")
