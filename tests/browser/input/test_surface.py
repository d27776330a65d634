import pytest

from reticle_cdp.browser.input.aiming import Point
from reticle_cdp.browser.input.surface import scale_between


@pytest.mark.parametrize("scale", [0.25, 0.5, 0.73, 1, 1.5, 2])
@pytest.mark.parametrize("sent", [Point(280, 540), Point(14, 290), Point(290, 9)])
def test_a_sounding_gives_the_scale(sent, scale):
    heard = Point(sent.x // scale + 0.5, sent.y // scale + 0.5)
    assert scale_between(sent, heard) == pytest.approx(scale, abs=0.011)


@pytest.mark.parametrize("heard", [None, Point(256.5, 162.5)])
def test_an_earlier_sounding_gives_none(heard):
    assert scale_between(Point(12.8, 162.6), heard) is None
