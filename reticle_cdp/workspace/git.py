"""Asks git about the project. This blocks."""

import subprocess

from ..model.errors import Code, ReticleError
from .project import Workspace

GIT_SECONDS = 30


def git(workspace: Workspace, *arguments: str) -> str | None:
    """What it printed, or None if it refused."""
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=workspace.root, stdin=subprocess.DEVNULL, capture_output=True, timeout=GIT_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        fault = f"git could not be run ({type(error).__name__})."
        raise ReticleError(Code.CONFLICT, fault, "Install git, or name the changed files instead.") from None
    return done.stdout.decode(errors="replace") if done.returncode == 0 else None
