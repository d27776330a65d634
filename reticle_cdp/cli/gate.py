"""`affected` and `gate`, which need no browser."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..model.daemon.projects import chosen_project
from ..model.errors import Code, ReticleError
from ..model.support.printing import printable
from . import options
from .remote import print_json

if TYPE_CHECKING:
    from ..workspace.changes import Selection
    from ..workspace.project import Workspace

Files = Annotated[list[str] | None, typer.Argument(metavar="[FILE]...", help="Changed files, relative to the project.")]
Since = Annotated[
    str | None, typer.Option(metavar="REF", help="Take the changes since this git ref. With no files, HEAD.")
]


def _select(project: Path | None, files: list[str] | None, since: str | None) -> "tuple[Workspace, Selection]":
    from ..workspace.changes import changed_files, select
    from ..workspace.flows import entries
    from ..workspace.project import Workspace

    workspace = Workspace(chosen_project(project))
    try:
        return workspace, select(workspace, entries(workspace), changed_files(workspace, files or None, since))
    except ReticleError as error:
        if error.code is Code.BAD_ARGUMENTS:
            raise typer.BadParameter(str(error)) from None
        raise


def affected(
    files: Files = None, since: Since = None, project: options.Project = None, as_json: options.AsJson = False
) -> None:
    """List the flows that cover the changed files."""
    _, selection = _select(project, files, since)
    names = [entry.name for entry in selection.entries]
    if as_json:
        print_json({"flows": names, "uncovered": selection.uncovered})
        return
    for name in names:
        print(printable(name))
    _note_uncovered(selection)


def gate(
    files: Files = None, since: Since = None, project: options.Project = None, as_json: options.AsJson = False
) -> None:
    """Exit 1 unless each affected flow has passed since the edits."""
    from ..workspace.changes import unproved

    workspace, selection = _select(project, files, since)
    lacking = unproved(workspace, selection)
    passes = not lacking and bool(selection.entries or not selection.files)
    if as_json:
        names = [entry.name for entry in selection.entries]
        print_json({"pass": passes, "flows": names, "unproved": lacking, "uncovered": selection.uncovered})
        raise typer.Exit(0 if passes else 1)
    for name, why in lacking.items():
        print(printable(f"✗ {name}: {why}"))
    _note_uncovered(selection)
    if passes:
        print(f"PASS: the affected flows ({len(selection.entries)}) have passed since the edits.")
    elif lacking:
        print(f"FAIL: {len(lacking)} of {len(selection.entries)} affected flows lack a pass. Run `reticle-cdp verify`.")
    else:
        print("FAIL: files have changed, and there are no flows to cover them.")
    raise typer.Exit(0 if passes else 1)


def _note_uncovered(selection: "Selection") -> None:
    from ..workspace.changes import in_words

    if selection.uncovered and selection.entries:
        typer.echo(printable(f"No flow covers {in_words(selection.uncovered)}, so all are affected."), err=True)
    elif selection.on_server:
        typer.echo(printable(f"The server may run {in_words(selection.on_server)}, so all are affected."), err=True)
