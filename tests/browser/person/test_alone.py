"""With nobody at the browser, nothing is taken for a person's input or for their device mode."""

import pytest
from PIL import Image


@pytest.mark.parametrize("gutter", ["stable", "stable both-edges"])
@pytest.mark.parametrize("height", [0, 3000])
def test_a_scrollbar_gutter_does_not_shift_an_elements_picture(reticle, site, gutter, height):
    logo = "<div data-testid=logo style='margin: 200px 0 0 900px; width: 120px; height: 60px; background: red'></div>"
    style = f"<style>html {{ scrollbar-gutter: {gutter}; min-height: {height}px }}</style>"
    reticle.navigate(url=site.page(style + logo))
    shot = reticle.screenshot(ref=reticle.look(action="find", testid="logo")["elements"][0]["ref"])
    with Image.open(shot["path"]) as image:
        assert image.convert("RGB").getcolors() == [(120 * 60, (255, 0, 0))]
