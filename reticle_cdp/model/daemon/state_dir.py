"""The per-user state directory: what a daemon and its clients share outside any project.

The short commands load this module, so each function imports what only it needs.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path


def state_dir() -> Path:
    """The directory's path. Only writers create it, by `make_state_dir`."""
    if chosen := os.environ.get("RETICLE_STATE_DIR"):
        return Path(chosen).expanduser().absolute()
    return _users_state_home() / "reticle-cdp"


def _users_state_home() -> Path:
    """As platformdirs has it, which a test holds. Importing that would add a fifth to every short command."""
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/AppData/Local"))
    if os.path.isabs(chosen := os.environ.get("XDG_STATE_HOME", "").strip()):
        return Path(chosen)
    return Path(os.path.expanduser("~/Library/Application Support" if sys.platform == "darwin" else "~/.local/state"))


def make_state_dir() -> Path:
    import tempfile

    from ..errors import Code, ReticleError

    directory = state_dir()
    try:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=directory).close()
    except OSError as error:
        raise ReticleError(
            Code.BAD_FILE,
            f"The state directory {directory} cannot be written: {error.strerror}.",
            "Set RETICLE_STATE_DIR to a directory that you own.",
        ) from None
    return directory


def lasting_profile() -> Path:
    """The browser profile of `reticle-cdp open`."""
    return state_dir() / "profile"


def daemon_log(port: int) -> Path:
    """Where a daemon that a shim started writes its log."""
    return state_dir() / f"daemon-{port}.log"


def token_file(port: int) -> Path:
    return state_dir() / f"daemon-{port}.token"


def kept_token(port: int) -> str | None:
    with suppress(OSError):
        return token_file(port).read_text(encoding="utf-8").strip() or None
    return None


def generate_token(port: int) -> str:
    """Make the token of the daemon that now holds `port`, and keep it where only its owner can read it."""
    import secrets

    from ..support.files import write_whole

    token = secrets.token_urlsafe(32)
    make_state_dir()
    write_whole(token_file(port), token.encode(), 0o600)
    return token


def forget_token(port: int) -> None:
    with suppress(OSError):
        token_file(port).unlink()
