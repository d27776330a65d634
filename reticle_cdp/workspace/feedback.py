"""Feedback, kept in the project: one file a note."""

import secrets
from datetime import UTC, datetime

import msgspec

from ..model.errors import bad_arguments
from ..model.version import VERSION
from .project import Workspace

MOST_KIND = 40
MOST_TEXT = 10_000


def keep_feedback(workspace: Workspace, kind: str, text: str) -> str:
    """Give the note's path in the project."""
    if not text.strip():
        raise bad_arguments("The feedback's text is empty.", "Say what happened, and what you expected.")
    if len(text) > MOST_TEXT or len(kind) > MOST_KIND:
        raise bad_arguments(
            f"Feedback takes a text of up to {MOST_TEXT:,} characters and a kind of up to {MOST_KIND}.", "Shorten it."
        )
    now = datetime.now(UTC)
    path = workspace.path("feedback", f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}", ".json")
    note = msgspec.json.encode({"createdAt": now, "version": VERSION, "kind": kind, "text": text})
    workspace.write(path, msgspec.json.format(note) + b"\n")
    return workspace.shown(path)
