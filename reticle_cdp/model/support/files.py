"""The one way in which a file is replaced."""

import os
import secrets
from pathlib import Path


def write_whole(path: Path, content: bytes, mode: int | None = None) -> None:
    """Atomic: whoever reads, and whenever we are killed, the file is the old one or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Beside its target: on Windows, a file that is moved out of a private folder keeps that folder's access list.
    draft = path.with_name(f".{secrets.token_hex(8)}.draft")
    try:
        # Nobody else can read it before it has its mode.
        with open(draft, "xb", opener=lambda name, how: os.open(name, how, 0o666 if mode is None else 0o600)) as file:
            file.write(content)
        if mode is not None:
            draft.chmod(mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
