"""With nobody at the browser, nothing is taken for a person's input or for their device mode."""

import pytest
from PIL import Image

from tests.support import eventually
from tests.support.claims import SAVED, text


@pytest.mark.parametrize("gutter", ["stable", "stable both-edges"])
@pytest.mark.parametrize("height", [0, 3000])
def test_a_scrollbar_gutter_does_not_shift_an_elements_picture(reticle, site, gutter, height):
    logo = "<div data-testid=logo style='margin: 200px 0 0 900px; width: 120px; height: 60px; background: red'></div>"
    style = f"<style>html {{ scrollbar-gutter: {gutter}; min-height: {height}px }}</style>"
    reticle.navigate(url=site.page(style + logo))
    shot = reticle.screenshot(ref=reticle.look(action="find", testid="logo")["elements"][0]["ref"])
    with Image.open(shot["path"]) as image:
        assert image.convert("RGB").getcolors() == [(120 * 60, (255, 0, 0))]


def test_a_hidden_tab_is_not_taken_for_device_mode(reticle, person, site):
    reticle.navigate(url=site.page(script="addEventListener('wheel', () => post('wheel'), true)", click="say('Saved')"))
    person.open("about:blank").send("Page.bringToFront")
    eventually(lambda: reticle.sessions()[0]["hidden"], "the tab to hide")
    assert reticle.click(until=SAVED)["verified"] == "yes" and not site.received
    assert "note" not in reticle.viewport(width=500, height=400)


def test_typing_that_runs_on_into_the_next_page_is_still_the_agents(reticle, site):
    site.page("<h1>Results</h1><input id=more autofocus>", path="/results")
    script = "on('input', 'input', event => event.target.value == 'ab' && (location = '/results'))"
    reticle.navigate(url=site.page("<input aria-label=Search>", script))
    typing = {"target": {"label": "Search"}, "action": "type", "args": {"text": "ab" + "c" * 100}}
    result = reticle.act_and_wait(**typing, until=text("Results"))
    assert result["verified"] == "yes", result["because"]
