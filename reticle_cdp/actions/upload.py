"""upload: give files to an input, directly or through the chooser that a control opens; or drop them on a zone."""

import asyncio
import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Literal

from ..browser.dom.probe import probe_of, resolve
from ..browser.input.aiming import Needs, Spot, not_actionable
from ..browser.input.mouse import click
from ..browser.input.pacing import LOADED, catch_up
from ..browser.tab import Tab
from ..cdp.connection import Session
from ..devtools import DOM, Page
from ..model.errors import Code, ReticleError, bad_arguments
from ..model.page.actions import Effect
from ..model.proof.evidence import Hindrance
from ..page.bridge import Bridge, Handle, PageCall
from .core.base import Action

Taker = Literal["zone", "page", "nobody"]
ATTACH_FILE = PageCall[[Handle, str, str, str], None]("attachFile")
CHOOSER_PROBLEM = PageCall[[Handle, Handle], str]("chooserProblem")
FILE_CARRIER = PageCall[[], Handle | None]("fileCarrier")
DROP_FILES = PageCall[[int, Handle], Taker | None]("dropFiles")
_DROPPED_ON_PAGE = Hindrance(
    "the target opened no file chooser, and only the page as a whole took the drop", "Name the file input or drop zone."
)


class Upload(Action):
    name = "upload"
    needs = Needs("file", "pointer", guard="mouse")
    grammar = "{path (or a list)|name+content}"
    sets_off_control = True
    seconds = 5

    def check(self) -> None:
        args = self.args
        if not (args.name if args.path is None else args.content is None):
            raise bad_arguments("upload needs either `args.path`, or `args.name` with `args.content`.")
        given = [args.path] if isinstance(args.path, str) else args.path or []
        self.paths = [_project_file(path, self.project) for path in given]
        self.names = ", ".join(path.name for path in self.paths) or args.name or ""

    async def perform(self, tab: Tab, spot: Spot) -> Effect:
        if spot.is_file_input:
            problem = await self._attach(await spot.located.probe(), await spot.located.handle())
            # A drop zone around the input takes any file, and is there to refuse the wrong ones itself.
            if problem and await self._drop(spot) != "zone":
                raise not_actionable(spot.element, problem)
            return Effect(dispatched=True, value=self.names)
        # The press happens whatever follows, so from here on a failure is not reported as a refusal.
        self.unfinished = "It was pressed, but opened no file input and takes no drop, so nothing was uploaded."
        opened = await self._open_chooser(tab, spot)
        frame = tab.frames.get(opened.frame_id) if opened else None
        if opened and frame and frame.document and opened.backend_node_id is not None:
            probe = await probe_of(frame.document)
            problem = await self._attach(probe, await resolve(probe, opened.backend_node_id))
            self.unfinished = f"It was pressed, but its chooser {problem}." if problem else None
        elif not opened and (taker := await self._drop(spot)) != "nobody":
            self.unfinished, self.hindrance = None, _DROPPED_ON_PAGE if taker == "page" else None
        return Effect(dispatched=True, value=None if self.unfinished else self.names)

    async def _drop(self, spot: Spot) -> Taker:
        async with self._carrier(await spot.located.probe()) as carrier:
            return await spot.located.call(DROP_FILES, carrier)

    @asynccontextmanager
    async def _carrier(self, probe: Bridge) -> AsyncIterator[Handle]:
        """An input outside the document that holds the files."""
        carrier = await FILE_CARRIER(probe)
        assert carrier is not None
        try:
            await self._give_files(probe, carrier)
            yield carrier
        finally:
            probe.release(carrier)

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
                if not opened.done():
                    await catch_up(tab, spot.located.document, LOADED)
        finally:
            for session in sessions:
                session.send(Page.SetInterceptFileChooserDialog(enabled=False))
        return opened.result() if opened.done() else None

    async def _attach(self, probe: Bridge, field: Handle) -> str:
        """Gives the problem, if the input's chooser would not offer the files."""
        try:
            async with self._carrier(probe) as carrier:
                problem = await CHOOSER_PROBLEM(probe, field, carrier)
            if not problem:
                await self._give_files(probe, field)
            return problem
        finally:
            probe.release(field)

    async def _give_files(self, probe: Bridge, field: Handle) -> None:
        if self.paths:
            await probe.session.send(DOM.SetFileInputFiles(object_id=field.object_id, files=list(map(str, self.paths))))
        else:
            # Made in the page: the browser reads a file long after it is attached, so a temporary one must stay.
            mime_type = self.args.type or mimetypes.guess_type(self.names)[0] or ""
            await ATTACH_FILE(probe, field, self.names, self.args.content or "", mime_type)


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
