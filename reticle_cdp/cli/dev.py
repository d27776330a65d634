"""`dev`: run the app's server, and log what it prints."""

import re
import signal
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from ..server_logs.writing import LogWriter

_ASSIGNMENT = re.compile(r"\w+=")


def dev(
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND...", help="Such as: npm run dev")],
    project: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, metavar="DIR", help="By default, the nearest that has .reticle/."),
    ] = None,
) -> None:
    """Run the app's server as if you had typed it, and log its output so that verdicts can quote its errors."""
    from ..server_logs.writing import LogWriter

    if not command[0]:
        raise typer.BadParameter("it is empty.", param_hint="COMMAND")
    log = LogWriter(project or _nearest_project(Path.cwd()), command)
    if sys.platform == "win32":
        raise typer.Exit(_run_piped(command, log))
    from ..server_logs.wrapper import run

    raise typer.Exit(run(["env", *command] if _ASSIGNMENT.match(command[0]) else command, log))


def _nearest_project(here: Path) -> Path:
    """A repository's back end is often started from a folder of its own."""
    for folder in (here, *here.parents):
        if (folder / ".reticle").is_dir() and folder != Path.home():
            return folder
        if (folder / ".git").exists():
            break
    return here


def _run_piped(command: list[str], log: "LogWriter") -> int:
    """Windows has no terminal that we could give it. The console sends it Ctrl-C itself."""
    signal.signal(signal.SIGINT, lambda *_: None)
    with subprocess.Popen(command, shell=True, bufsize=0, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        while process.stdout and (output := process.stdout.read(65_536)):
            log.write(output)
            sys.stdout.buffer.write(output)
            sys.stdout.flush()
    log.close()
    return process.returncode
