"""How a client is to run us. It activates no environment, and may have been started without the shell's PATH."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

PROGRAM = "reticle-cdp"
_ON_EVERY_PATH = ("/usr/local/bin", "/usr/bin")


def our_command() -> list[str]:
    installed = shutil.which(PROGRAM, path=sysconfig.get_path("scripts"))
    if installed is None:
        return [sys.executable, "-P", "-m", "reticle_cdp"]
    # pipx and uv put a link on the PATH, which stays right when they move or rebuild the environment.
    on_path = shutil.which(PROGRAM)
    found = os.path.abspath(on_path) if on_path and os.path.samefile(on_path, installed) else installed
    return [PROGRAM if os.path.dirname(found) in _ON_EVERY_PATH else found]


def is_in_a_cache() -> bool:
    """`uvx` and `pipx run` keep their environments in a cache, which is marked as one and may be emptied."""
    return any((folder / "CACHEDIR.TAG").exists() for folder in Path(sys.prefix).parents)


def for_a_shell(command: list[str]) -> str:
    if sys.platform == "win32":
        # Clients there use cmd, PowerShell or Git Bash, and only forward slashes suit all three.
        return subprocess.list2cmdline([word.replace("\\", "/") for word in command])
    return shlex.join(command)
