"""`init`: add the server, the skill and the stop hook to the project's agent clients."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .. import telemetry
from ..model.daemon.editors import HOSTS, Editor
from ..model.daemon.projects import chosen_project
from ..model.support.printing import printable
from . import options

if TYPE_CHECKING:
    from .setup.additions import Addition

Clients = Annotated[
    list[str] | None,
    typer.Option("--client", metavar="NAME", help=f"{', '.join(HOSTS)}. Repeatable. By default, those in use here."),
]
Hook = Annotated[bool, typer.Option("--hook", help="Send the agent back when it stops with edits unproved.")]


def init(named: Clients = None, hook: Hook = False, project: options.Project = None) -> None:
    """Add the server and a skill to this project's agent clients, keeping what is in their files."""
    from .setup.clients import STEPS_LEFT, additions_for, in_use
    from .setup.command import is_in_a_cache, our_command

    root, command = chosen_project(project), our_command()
    chosen = list(dict.fromkeys(name.lower() for name in named or ())) or in_use(root)
    if unknown := [name for name in chosen if name not in HOSTS]:
        raise typer.BadParameter(f"{unknown[0]!r} is not one of {', '.join(HOSTS)}.", param_hint="--client")
    if root != Path.cwd().resolve():
        print(printable(f"The project is {root}."))
    outcomes: dict[tuple[str, str], bool | None] = {}
    added: list[Editor] = []
    present: list[Editor] = []
    failed: list[Editor] = []
    for client in chosen:
        needed = {(one.file, one.what): one for one in additions_for(client, chosen, root, command, hook=hook)}
        outcomes |= {key: _apply(one, root) for key, one in needed.items() if key not in outcomes}
        own = [outcomes[key] for key in needed]
        (failed if None in own else added if any(own) else present).append(HOSTS[client].name)
        if any(own) and client in STEPS_LEFT:
            print(STEPS_LEFT[client])
    if hook and "opencode" in chosen:
        print("OpenCode has no hook that can send an agent back, so it has only the skill.")
    if added:
        print(f"Restart {', '.join(added)} to load this.")
        if is_in_a_cache():
            print(
                "This copy lives in a cache that may be emptied. Install it with `uv tool install` or `pipx install`."
            )
    if reporter := telemetry.reporter():
        from ..telemetry.events import InitCompleted

        reporter.emit(InitCompleted(not failed, added, present, failed))
    raise typer.Exit(1 if failed else 0)


def _apply(addition: "Addition", root: Path) -> bool | None:
    """Whether it was added, or None if the file was left alone."""
    from .setup.additions import Unsafe

    try:
        added = addition.apply(root)
    except Unsafe as problem:
        print(printable(f"{addition.file} {problem}, so it was left as it is."), file=sys.stderr)
        print(f"Mend it and run `reticle-cdp init` again, or add this:\n\n{addition.to_paste}", file=sys.stderr)
        return None
    print(f"Added {addition.what} to {addition.file}." if added else f"{addition.file} already has {addition.what}.")
    return added
