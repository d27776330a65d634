"""upload: give a file to an input, directly or through the chooser that a control opens."""

import asyncio
import mimetypes
from pathlib import Path

from ..browser.dom.probe import probe_of, resolve
from ..browser.input.aiming import Needs, Spot
from ..browser.input.mouse import click
from ..browser.tab import Tab
from ..cdp.connection import Session
from ..devtools import DOM, Page
from ..model.errors import Code, ReticleError, bad_arguments
from ..model.page.actions import Effect
from ..page.bridge import Bridge, Handle, PageCall
from .core.base import Action

CHOOSER_PATIENCE = 2.0
ATTACH_FILE = PageCall[[Handle, str, str, str], None]("attachFile")


class Upload(Action):
    name = "upload"
    needs = Needs("file", "pointer", guard="mouse")
    grammar = "{path}"
    sets_off_control = True

    def check(self) -> None:
        args = self.args
        if not (args.name if args.path is None else args.content is None):
            raise bad_arguments("upload needs either `args.path`, or `args.name` with `args.content`.")
        self.path = None if args.path is None else _project_file(args.path, self.project)
        self.file_name = self.path.name if self.path else args.name or ""

    async def perform(self, tab: Tab, spot: Spot) -> Effect:
        if spot.is_file_input:
            await self._attach(await spot.located.probe(), await spot.located.handle())
        else:
            opened = await self._open_chooser(tab, spot)
            frame = tab.frames.get(opened.frame_id) if opened else None
            if not opened or not frame or not frame.document or opened.backend_node_id is None:
                # The press has happened, so the caller must not take this for an action that was refused.
                return Effect(True, note="It was pressed, but opened no file input, so nothing was uploaded.")
            probe = await probe_of(frame.document)
            await self._attach(probe, await resolve(probe, opened.backend_node_id))
        return Effect(dispatched=True, value=self.file_name)

    async def _open_chooser(self, tab: Tab, spot: Spot) -> Page.FileChooserOpened | None:
        opened: asyncio.Future[Page.FileChooserOpened] = asyncio.get_running_loop().create_future()

        def hear(session: Session, event: Page.FileChooserOpened) -> None:
            if not opened.done():
                opened.set_result(event)

        sessions = {frame.session for frame in spot.located.frame.lineage()}
        try:
            with tab.listen(hear):
                await asyncio.gather(*(one.send(Page.SetInterceptFileChooserDialog(enabled=True)) for one in sessions))
                await click(tab, spot, self.args)
                await asyncio.wait([opened], timeout=CHOOSER_PATIENCE)
        finally:
            for session in sessions:
                session.send(Page.SetInterceptFileChooserDialog(enabled=False))
        return opened.result() if opened.done() else None

    async def _attach(self, probe: Bridge, field: Handle) -> None:
        try:
            if self.path:
                await probe.session.send(DOM.SetFileInputFiles(object_id=field.object_id, files=[str(self.path)]))
            else:
                # Made in the page: the browser reads a file long after it is attached, so a temporary one must stay.
                mime_type = self.args.type or mimetypes.guess_type(self.file_name)[0] or ""
                await ATTACH_FILE(probe, field, self.file_name, self.args.content or "", mime_type)
        finally:
            probe.release(field)


def _project_file(given: str, project: Path) -> Path:
    try:
        path = (project / given).resolve()
        inside = path.is_relative_to(project.resolve())
        exists = inside and path.is_file()
    except (OSError, RuntimeError, ValueError):
        raise bad_arguments(f"`args.path` is not a usable path: {given!r:.200}.") from None
    if not inside:
        raise ReticleError(
            Code.OUTSIDE_PROJECT,
            f"{given!r:.200} is outside the project.",
            "Copy the file into the project, or give `args.name` and `args.content`.",
        )
    # CDP accepts a path that does not exist, and the app gets an empty file.
    if not exists:
        raise ReticleError(Code.NOT_FOUND, f"There is no file {given!r:.200}.", "Give a path relative to the project.")
    return path
