"""Compares and shrinks pictures. This is CPU-bound, so callers run it in a thread."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageChops, ImageDraw, UnidentifiedImageError

from ..browser.screenshots import MOST_PIXELS
from ..model.page.geometry import Region

LONGEST_SHOWN_SIDE = 2000
MOST_SHOWN_BYTES = 1_000_000
CHANGED, MASKED, OUTLINE = (255, 0, 0), (255, 236, 170), (0, 110, 255)


@dataclass(frozen=True)
class Difference:
    changed: int
    compared: int
    """The pixels that no mask covers."""
    region: Region | None
    """In image pixels."""
    png: bytes


def read_png(source: Path | bytes) -> Image.Image:
    """Raises `OSError` or `ValueError` for what is not a PNG of a size that we could have taken."""
    try:
        with Image.open(BytesIO(source) if isinstance(source, bytes) else source, formats=["PNG"]) as image:
            if image.width * image.height > MOST_PIXELS:
                raise ValueError(f"it has more than {MOST_PIXELS:,} pixels")
            return image.convert("RGB")
    except (UnidentifiedImageError, Image.DecompressionBombError, SyntaxError):
        raise ValueError("it is not a usable PNG image") from None


def compare(before: Image.Image, after: Image.Image, masks: Sequence[Region], threshold: float) -> Difference:
    """A pixel has changed if a channel differs by more than `threshold` of its range, or only one image has it."""
    whole = Region(0, 0, max(before.width, after.width), max(before.height, after.height))
    size = int(whole.width), int(whole.height)
    shared = 0, 0, min(before.width, after.width), min(before.height, after.height)
    distance = reduce(ImageChops.lighter, ImageChops.difference(before.crop(shared), after.crop(shared)).split())
    changed = Image.new("L", size, 255)
    changed.paste(distance.point([255 * (level > threshold * 255) for level in range(256)]))
    masked = Image.new("L", size, 0)
    for mask in filter(None, (mask.within(whole) for mask in masks)):
        left, top, right, bottom = map(int, mask.edges)
        masked.paste(255, (left, top, right, bottom))
    changed = ImageChops.subtract(changed, masked)
    box = changed.getbbox()
    picture = Image.new("L", size, 255)
    picture.paste(after.convert("L").point([170 + level // 3 for level in range(256)]))
    shown = picture.convert("RGB")
    shown.paste(MASKED, mask=masked)
    if box:
        # The frame makes a change of a few pixels easy to find.
        ImageDraw.Draw(shown).rectangle((box[0] - 6, box[1] - 6, box[2] + 5, box[3] + 5), outline=OUTLINE, width=2)
        shown.paste(CHANGED, mask=changed)
    region = Region.between(*box) if box else None
    return Difference(changed.histogram()[255], masked.histogram()[0], region, _encoded(shown, "PNG"))


def shrink_to_show(png: bytes) -> tuple[str, bytes]:
    """The media type and bytes of a copy that is small enough to show."""
    image = Image.open(BytesIO(png))
    if max(image.size) > LONGEST_SHOWN_SIDE:
        image.thumbnail((LONGEST_SHOWN_SIDE, LONGEST_SHOWN_SIDE))
        png = _encoded(image, "PNG")
    if len(png) <= MOST_SHOWN_BYTES:
        return "image/png", png
    return "image/jpeg", _encoded(image.convert("RGB"), "JPEG")


def _encoded(image: Image.Image, kind: str) -> bytes:
    image.save(buffer := BytesIO(), kind, compress_level=3)
    return buffer.getvalue()
