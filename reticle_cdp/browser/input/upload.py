"""Gives a file to an input, directly or through the chooser that a control opens."""

import asyncio
from pathlib import Path

from ...cdp.connection import Session
from ...model.page.actions import Effect
from ...model.wire import Json
from ...page.bridge import Bridge, Handle
from ..dom.probe import probe_of, resolve
from ..tab import Tab
from .aiming import Spot
from .files import Upload
from .mouse import press
from .plans import Plan

CHOOSER_PATIENCE = 2.0


async def upload(tab: Tab, plan: Plan, spot: Spot) -> Effect:
    assert plan.upload is not None
    if spot.is_file_input:
        await _attach(await spot.located.probe(), await spot.located.handle(), plan.upload)
    else:
        opened = await _open_chooser(tab, plan, spot)
        frame = opened and tab.frames.get(opened["frameId"])
        if not opened or not frame or not frame.document or "backendNodeId" not in opened:
            # The press has happened, so the caller must not take this for an action that was refused.
            return Effect(dispatched=True, note="It was pressed, but opened no file input, so nothing was uploaded.")
        probe = await probe_of(frame.document)
        await _attach(probe, await resolve(probe, opened["backendNodeId"]), plan.upload)
    return Effect(dispatched=True, value=plan.upload.name)


async def _open_chooser(tab: Tab, plan: Plan, spot: Spot) -> Json | None:
    opened: asyncio.Future[Json] = asyncio.get_running_loop().create_future()

    def hear(session: Session, method: str, params: Json) -> None:
        if method == "Page.fileChooserOpened" and not opened.done():
            opened.set_result(params)

    sessions = {frame.session for frame in spot.located.frame.lineage()}
    try:
        with tab.listen(hear):
            await asyncio.gather(
                *(one.send("Page.setInterceptFileChooserDialog", {"enabled": True}) for one in sessions)
            )
            await press(tab, plan, spot)
            await asyncio.wait([opened], timeout=CHOOSER_PATIENCE)
    finally:
        for session in sessions:
            session.send("Page.setInterceptFileChooserDialog", {"enabled": False})
    return opened.result() if opened.done() else None


async def _attach(probe: Bridge, field: Handle, file: Upload) -> None:
    try:
        if isinstance(file, Path):
            await probe.session.send("DOM.setFileInputFiles", {"objectId": field.object_id, "files": [str(file)]})
        else:
            # Made in the page: the browser reads a file from disk long after it is attached, so none could be removed.
            await probe.call("attachFile", field, file.name, file.content, file.type)
    finally:
        probe.release(field)
