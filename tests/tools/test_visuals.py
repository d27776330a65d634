"""Screenshots and visual diffs."""

from base64 import b64decode
from io import BytesIO
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from reticle_cdp import ReticleError
from reticle_cdp.engine.pixels import compare
from reticle_cdp.model.daemon.settings import Caller
from reticle_cdp.model.page.geometry import Region
from tests.support import eventually

BLUE, WHITE = (0, 0, 255), (255, 255, 255)
REGION = {"x": 200, "y": 100, "width": 50, "height": 40}


def box(top=100):
    place = f"position: absolute; left: 200px; top: {top}px; width: 50px; height: 40px"
    return f"<div id=box style='{place}; background: blue'></div>"


def picture(path):
    return Image.open(BytesIO(Path(path).read_bytes())).convert("RGB")


def colours(shot):
    return {colour: count for count, colour in picture(shot["path"]).getcolors()}


def ref_of(reticle, css):
    return reticle.look(action="find", css=css)["elements"][0]["ref"]


@pytest.mark.parametrize("density", [1, 2])
def test_a_diff_finds_the_change_in_css_pixels(reticle, site, person, project, density):
    reticle.navigate(url=(url := site.page(box())))
    reticle.viewport(width=400, height=300, deviceScaleFactor=density)
    shot = reticle.screenshot(name="shop/home")
    assert Path(shot["path"]) == project.resolve() / ".reticle/visual/shop/home.png" and "image" not in shot
    assert (shot["bytes"], shot["width"]) == (Path(shot["path"]).stat().st_size, 400 * density)
    assert reticle.visual_diff(baseline="shop/home", threshold=0)["matched"]
    person.tab_at(url).evaluate("box.style.background = '#0000c0'")
    diff = reticle.visual_diff(baseline="shop/home")
    assert (diff["matched"], diff["changedPixels"], diff["region"]) == (False, 2000 * density**2, REGION)
    assert picture(diff["diffPath"]).getpixel((210 * density, 110 * density)) == (255, 0, 0)
    for leniency in ({"masks": [REGION]}, {"threshold": 0.3}, {"maxRatio": 0.02}):
        assert reticle.visual_diff(baseline="shop/home", **leniency)["matched"]
    with pytest.raises(ReticleError, match="whole picture"):
        reticle.visual_diff(baseline="shop/home", masks=[{"x": 0, "y": 0, "width": 999, "height": 999}])


def test_a_region_is_in_css_pixels_on_a_page_that_a_phone_zooms_out(reticle, site, person):
    reticle.navigate(url=(url := site.page(box())))
    reticle.viewport(width=490, height=600, mobile=True)
    reticle.screenshot(name="phone")
    person.tab_at(url).evaluate("box.remove()")
    assert reticle.visual_diff(baseline="phone")["region"] == REGION


def test_a_page_an_element_and_a_clip_are_framed_exactly(reticle, site, person):
    reticle.navigate(url=(url := site.page(box(2960))))
    (tab := person.tab_at(url)).evaluate("scrollTo(0, 70)")
    whole = reticle.screenshot(fullPage=True)
    assert (whole["height"], colours(whole)[BLUE]) == (3000, 2000)
    for framing in (
        {"ref": ref_of(reticle, "#box")},
        {"clip": REGION | {"y": 2960}, "fullPage": True},
        {"clip": REGION | {"y": 2890}},
    ):
        assert colours(reticle.screenshot(**framing)) == {BLUE: 2000}
    assert tab.evaluate("scrollY") == 70


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_an_element_in_a_scrolled_frame_is_captured(reticle, site, host):
    site.page(box(900) + "<p style='height: 2000px'>", path="/inner")
    frame = f"<iframe style='margin: 1500px 30px; padding: 7px' src='{site.origin_as(host)}/inner'></iframe>"
    reticle.navigate(url=site.page(frame))
    assert colours(reticle.screenshot(ref=ref_of(reticle, "#box"))) == {BLUE: 2000}


def test_a_capture_is_steady_and_leaves_the_page_as_it_was(reticle, site, person):
    html = """<style>@keyframes spin { to { rotate: 1turn } } @keyframes slide { to { translate: 300px } }</style>
        <h1 style='animation: spin 1s linear infinite'>Busy</h1><p style='animation: slide 600s linear'>Slow</p>
        <input autofocus style='caret-color: red; outline: 0; font-size: 40px'>"""
    script = """let noticed = 0; onanimationend = () => noticed++;
        new MutationObserver(() => noticed++).observe(document.head, {subtree: true, childList: true})"""
    reticle.navigate(url=(url := site.page(html, script)))
    assert (255, 0, 0) not in colours(reticle.screenshot(name="busy"))
    assert all(reticle.visual_diff(baseline="busy", threshold=0)["matched"] for _ in range(3))
    left = "[noticed, ...document.getAnimations().map(one => [one.playState, one.playbackRate, one.currentTime < 5e5])]"
    assert person.tab_at(url).evaluate(left) == [0, ["running", 1, True], ["running", 1, True]]


def test_a_capture_waits_for_an_image(reticle, site):
    svg = "<svg xmlns='http://www.w3.org/2000/svg' width='50' height='40'><path d='M0 0h50v40H0' fill='blue'/></svg>"
    script = f"""onload = () => setTimeout(() => document.body.append(Object.assign(new Image(), {{
        src: '/api/art?delay=400&type=image/svg%2Bxml&body=' + encodeURIComponent("{svg}")}})))"""
    reticle.navigate(url=site.page("", script))
    eventually(lambda: site.received, "the image's request")
    assert colours(reticle.screenshot())[BLUE] == 2000


def test_a_capture_waits_for_a_font(reticle, site, person):
    reticle.navigate(
        url=(url := site.page("<style>@font-face { font-family: slow; src: url(/api/font?hang) }</style>Hi"))
    )
    person.tab_at(url).evaluate("document.body.style.fontFamily = 'slow'")
    assert "still loading" in reticle.screenshot()["note"]
    site.release()
    assert "note" not in reticle.screenshot()


def test_neither_the_panel_nor_another_sites_frame_is_captured(make_reticle, site):
    reticle = make_reticle(present=True)
    site.page("<body style='background: blue'>Private", path="/mail")
    reticle.navigate(url=site.page(f"<iframe src='{site.origin_as('mail.test')}/mail'></iframe>"))
    reticle.look()
    shot = reticle.screenshot()
    assert list(colours(shot)) == [WHITE] and "left blank" in shot["note"]


def test_a_background_tab_and_a_frozen_page_are_captured(reticle, site, person):
    reticle.navigate(url=site.page(box()))
    reticle.clock(freeze=True)
    person.open("about:blank")
    eventually(lambda: reticle.sessions()[0]["hidden"], "the tab to be hidden")
    for framing in ({}, {}, {}, {"fullPage": True}, {"clip": REGION}, {}):
        assert colours(reticle.screenshot(**framing))[BLUE] == 2000


def test_a_caller_that_shows_images_gets_a_small_copy(reticle, site):
    reticle.navigate(url=site.page(box(4960)))
    shot = reticle.call_as(Caller(images=True), "reticle_screenshot", fullPage=True)
    assert (shot["height"], shot["image"]["mimeType"]) == (5000, "image/png")
    assert Image.open(BytesIO(b64decode(shot["image"]["data"]))).height == 2000


def test_what_cannot_be_captured_or_compared_is_explained(reticle, site, project):
    reticle.navigate(url=site.page(box(90_000) + "<p id=gone hidden>"))
    reticle.screenshot(name="part", clip=REGION)
    mismatch = reticle.visual_diff(baseline="part", maxRatio=1)
    assert (mismatch["matched"], mismatch["dimensionMismatch"]) == (False, True) and "50x40" in mismatch["note"]
    (project / ".reticle/visual/lfs.png").write_text("version 1")
    for call, args, code, words in (
        (reticle.visual_diff, {"baseline": "other"}, "not_found", "Saved: lfs, part\\."),
        (reticle.visual_diff, {"baseline": "lfs"}, "bad_file", "lfs.png .* PNG"),
        (reticle.screenshot, {"name": "../out"}, "bad_arguments", "valid name"),
        (reticle.screenshot, {"fullPage": True}, "conflict", "too large"),
        (reticle.screenshot, {"clip": REGION | {"x": 9000}}, "bad_arguments", "outside the page"),
        (reticle.screenshot, {"clip": REGION | {"width": 0}}, "bad_arguments", "width"),
        (reticle.screenshot, {"ref": "e999999"}, "stale_ref", "stale"),
        (reticle.screenshot, {"ref": ref_of(reticle, "#gone")}, "not_actionable", "hidden"),
    ):
        with pytest.raises(ReticleError, match=words) as refused:
            call(**args)
        assert refused.value.code == code


def test_only_the_latest_unnamed_screenshots_are_kept(reticle, site, project):
    (folder := project / ".reticle/screenshots").mkdir(parents=True)
    for number in range(30):
        (folder / f"shot-1999{number:02}.png").touch()
    reticle.navigate(url=site.page())
    assert Path(reticle.screenshot()["path"]).exists() and len(list(folder.iterdir())) == 20


pixels = st.sets(st.tuples(st.integers(0, 11), st.integers(0, 7)))
masks = st.lists(st.builds(Region, st.integers(-4, 14), st.integers(-4, 9), st.integers(1, 6), st.integers(1, 6)))


@given(pixels, masks)
def test_a_comparison_counts_exactly_the_unmasked_changes(changed, masks):
    before, after = Image.new("RGB", (12, 8), WHITE), Image.new("RGB", (12, 8), WHITE)
    for point in changed:
        after.putpixel(point, (255, 255, 200))
    left = [(x, y) for x, y in changed if not any(0 <= x - m.x < m.width and 0 <= y - m.y < m.height for m in masks)]
    found = compare(before, after, masks, 0.1)
    xs, ys = [x for x, _ in left], [y for _, y in left]
    assert found.changed == len(left)
    assert found.region == (Region.between(min(xs), min(ys), max(xs) + 1, max(ys) + 1) if left else None)
