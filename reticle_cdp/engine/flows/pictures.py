"""The pictures of a replay's steps."""

import asyncio
from contextlib import suppress
from io import BytesIO

from ...browser.screenshots import capture
from ...cdp.connection import CdpError
from ...model.errors import ReticleError
from ..call import Call

SCREENSHOT_MS = 15_000


async def picture(call: Call) -> bytes | None:
    """A JPEG of the call's tab. The verdict stands without one."""
    if not call.tab.loss:
        with suppress(CdpError, ReticleError, TimeoutError):
            async with asyncio.timeout(call.seconds(SCREENSHOT_MS)):
                shot = await capture(call.tab, full_page=False, ref=None, clip=None)
            return await asyncio.to_thread(_as_jpeg, shot.png)
    return None


def _as_jpeg(png: bytes) -> bytes:
    from PIL import Image

    Image.open(BytesIO(png)).convert("RGB").save(jpeg := BytesIO(), "JPEG", quality=70)
    return jpeg.getvalue()
