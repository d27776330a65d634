"""The file that an upload names."""

import mimetypes
from dataclasses import dataclass
from pathlib import Path

from ...model.errors import Code, ReticleError, bad_arguments
from ...model.page.actions import ActionArgs


@dataclass(frozen=True)
class InlineFile:
    name: str
    content: str
    type: str


Upload = Path | InlineFile


def upload_from(args: ActionArgs, project: Path) -> Upload:
    if args.path is not None and args.content is None:
        return _project_file(args.path, project)
    if args.path is not None or not args.name:
        raise bad_arguments("upload needs either `args.path`, or `args.name` with `args.content`.")
    return InlineFile(args.name, args.content or "", args.type or mimetypes.guess_type(args.name)[0] or "")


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
