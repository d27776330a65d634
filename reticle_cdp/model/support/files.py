"""The one way in which a file is replaced."""

import tempfile
from pathlib import Path


def write_whole(path: Path, content: bytes, mode: int | None = None) -> None:
    """Atomic: whoever reads, and whenever we are killed, the file is the old one or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # The folder is its owner's alone, so nobody reads the draft before it has its mode.
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        draft = Path(folder, "draft")
        draft.write_bytes(content)
        if mode is not None:
            draft.chmod(mode)
        draft.replace(path)
