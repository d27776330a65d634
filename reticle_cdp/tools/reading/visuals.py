"""reticle_screenshot and reticle_visual_diff."""

import asyncio
import struct
from base64 import b64encode
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Annotated

from msgspec import Meta
from PIL.Image import Image

from ...browser.screenshots import Shot, capture
from ...engine.call import Call
from ...engine.pixels import compare, read_png, shrink_to_show
from ...engine.proving.waking import awake
from ...model.errors import Code, ReticleError, bad_arguments
from ...model.page.geometry import Region
from ...model.wire import Wire
from ...workspace.project import Workspace
from . import read_operation

BASELINES, UNNAMED = "visual", "screenshots"
MOST_UNNAMED = 20
Fraction = Annotated[float, Meta(ge=0, le=1)]


class Framing(Wire, kw_only=True):
    full_page: bool = False
    ref: str | None = None
    clip: Region | None = None

    def __post_init__(self) -> None:
        if self.ref is not None and (self.full_page or self.clip):
            raise ValueError("`ref` captures that element alone, so it takes no `fullPage` or `clip`")


class ScreenshotArgs(Framing, kw_only=True):
    name: str | None = None


class Picture(Wire):
    mime_type: str
    data: str


class Screenshot(Wire):
    path: str
    bytes: int
    width: int
    height: int
    note: str | None = None
    image: Picture | None = None
    """Only for a caller that can show it."""


class DiffArgs(Framing, kw_only=True):
    baseline: str
    masks: Annotated[list[Region], Meta(max_length=100)] | None = None
    max_ratio: Fraction = 0
    threshold: Fraction = 0.1


class VisualDiff(Wire):
    matched: bool
    changed_pixels: int
    ratio: float
    region: Region | None
    """The smallest that holds every change."""
    diff_path: str
    dimension_mismatch: bool = False
    note: str | None = None


async def _capture(call: Call, framing: Framing) -> Shot:
    tab = call.tab
    take = partial(capture, tab, full_page=framing.full_page, ref=framing.ref, clip=framing.clip)
    if not tab.hidden or tab in call.locked:
        return await take()
    # A hidden tab paints nothing. Waking it must not cut into another client's action.
    async with tab.drive_lock, awake(tab):
        return await take()


@read_operation("screenshot", costed=False)
async def screenshot(call: Call, args: ScreenshotArgs) -> Screenshot:
    """Save a PNG of the viewport, the whole page (`fullPage`), one element (`ref`) or a `clip`.

    `name` keeps it as a baseline for reticle_visual_diff. A clip is in CSS pixels from the corner of the viewport, or
    with `fullPage` of the page.
    """
    workspace, unnamed = call.workspace, datetime.now(UTC).strftime("shot-%Y%m%d-%H%M%S-%f")
    folder, name = (UNNAMED, unnamed) if args.name is None else (BASELINES, args.name)
    path = workspace.path(folder, name, ".png")
    shot = await _capture(call, args)
    await asyncio.to_thread(workspace.write, path, shot.png)
    if args.name is None:
        await asyncio.to_thread(_prune, path.parent)
    image = None
    if call.caller.images:
        mime_type, data = await asyncio.to_thread(shrink_to_show, shot.png)
        image = Picture(mime_type, b64encode(data).decode())
    width, height = struct.unpack_from(">II", shot.png, 16)
    return Screenshot(str(path), len(shot.png), width, height, " ".join(shot.notes) or None, image)


def _prune(folder: Path) -> None:
    for old in sorted(folder.glob("shot-*.png"))[:-MOST_UNNAMED]:
        with suppress(OSError):  # A viewer may hold it open.
            old.unlink()


@read_operation("visual_diff", costed=False)
async def visual_diff(call: Call, args: DiffArgs) -> VisualDiff:
    """Compare the page with a `baseline` that reticle_screenshot saved.

    Frame both in the same way. `masks` are ignored regions, in CSS pixels from the picture's corner. `threshold` is how
    far a pixel's colour may move, and `maxRatio` the share of pixels that may change, both from 0 to 1.
    """
    baseline = await asyncio.to_thread(_baseline, call.workspace, args.baseline)
    return await asyncio.to_thread(_diff, call.workspace, args, baseline, await _capture(call, args))


def _baseline(workspace: Workspace, name: str) -> Image:
    path = workspace.path(BASELINES, name, ".png")
    try:
        return read_png(path)
    except FileNotFoundError:
        folder = workspace.inside(Path(BASELINES))
        saved = sorted(one.relative_to(folder).with_suffix("").as_posix() for one in folder.rglob("*.png"))
        others = ", ".join([one for one in saved if "." not in one][:20]) or "none"
        raise ReticleError(
            Code.NOT_FOUND,
            f"There is no baseline {name!r}. Saved: {others}.",
            "Save one with reticle_screenshot {name} while the page looks right.",
        ) from None
    except (OSError, ValueError) as error:
        raise ReticleError(
            Code.BAD_FILE,
            f"{workspace.shown(path)} cannot be read: {getattr(error, 'strerror', None) or error}.",
            "Restore the file, or save it afresh with reticle_screenshot {name}.",
        ) from None


def _diff(workspace: Workspace, args: DiffArgs, baseline: Image, shot: Shot) -> VisualDiff:
    current = read_png(shot.png)
    found = compare(baseline, current, [mask.scaled(shot.density) for mask in args.masks or ()], args.threshold)
    if not found.compared:
        raise bad_arguments("The masks cover the whole picture, so nothing is compared.", "Make them smaller.")
    workspace.write(path := workspace.path(BASELINES, args.baseline, ".diff.png"), found.png)
    resized, ratio = baseline.size != current.size, found.changed / found.compared
    sizes = (
        f"The baseline is {baseline.width}x{baseline.height} and this capture {current.width}x{current.height}. "
        "Use the same fullPage, ref, clip and viewport, or save the baseline again."
    )
    return VisualDiff(
        not resized and ratio <= args.max_ratio,
        found.changed,
        float(f"{ratio:.4g}"),
        found.region and found.region.scaled(1 / shot.density),
        str(path),
        resized,
        " ".join([sizes] * resized + shot.notes) or None,
    )
