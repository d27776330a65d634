"""The uncommitted edits to an app's own files."""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from ...model.daemon.projects import repository_of

GIT_SECONDS = 10
# Only what is known to be code counts, so a log, a database or a lock file never sends an agent back.
_CODE = (
    r"\.(?:[cm]?[jt]sx?|vue|svelte|astro|marko|html?|css|s[ac]ss|less|styl|pcss|elm|cljs?|dart|coffee"
    r"|py|rb|php|go|rs|java|kt|scala|cs|fs|exs?|swift|sql|graphql|gql|prisma"
    r"|erb|haml|slim|jinja2?|j2|njk|twig|liquid|hbs|handlebars|mustache|ejs|pug|[hl]?eex|razor|cshtml|jsp|templ|tmpl)$"
)
_NOT_THE_APP = (
    r"(?:^|/)\.|^docs?/"
    r"|(?:^|/)(?:node_modules|site-packages|venv|tests?|specs?|e2e|cypress|__\w+__)/"
    r"|[._-](?:test|spec)\.\w+$|\.(?:cy|e2e|stories|d|config|conf)\.\w+$|(?-i:[a-z]Tests?)\.(?:java|kt|cs|php)$"
    r"|(?:^|/)(?:test_[^/]*|tests|conftest|settings|setup)\.py$|(?:^|/)(?:setupTests|(?:jest|vitest)\.setup)\.\w+$"
)


class Edit(NamedTuple):
    name: str
    """Relative to the project."""
    at: float
    is_gone: bool


def is_app_file(name: str) -> bool:
    """Documents, tests and settings are not."""
    return bool(re.search(_CODE, name, re.IGNORECASE)) and not re.search(_NOT_THE_APP, name, re.IGNORECASE)


def uncommitted_edits(project: Path) -> list[Edit]:
    if (repository := repository_of(project)) is None:
        return []
    # Without the optional lock, this cannot get in the way of a git command that runs at the same moment.
    command = [
        "git",
        "--no-optional-locks",
        "status",
        "--porcelain",
        "-z",
        "--no-renames",
        "--untracked-files=all",
        ".",
    ]
    listed = subprocess.run(
        command, cwd=project, stdin=subprocess.DEVNULL, capture_output=True, timeout=GIT_SECONDS, check=True
    )
    paths = {repository / os.fsdecode(entry[3:]) for entry in listed.stdout.split(b"\0") if entry}
    names = sorted(path.relative_to(project).as_posix() for path in paths)
    return [_edit(project, name) for name in names if is_app_file(name)]


def _edit(project: Path, name: str) -> Edit:
    """A file that is gone was deleted no later than its folder last changed."""
    path = project / name
    nearest = next(one for one in (path, *path.parents) if os.path.lexists(one))
    status = nearest.lstat()
    # A rename, or a copy that keeps times, leaves mtime old.
    return Edit(name, status.st_mtime if sys.platform == "win32" else status.st_ctime, nearest != path)
