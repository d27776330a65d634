"""Fetch the peers into bench/, once. No browser is downloaded, and the project's environment is left alone."""

import compileall
import os
import shutil
import subprocess
import sys
from pathlib import Path

HOME = Path(__file__).parent
PYTHON_PACKAGES, NODE_MODULES = HOME / ".packages", HOME / "node_modules"
QUIET_PEERS = {
    "PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD": "1",
    "CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS": "1",
    "CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS": "1",
    "CHROME_DEVTOOLS_MCP_NO_CONFIG_DISCOVERY": "1",
    "AGENT_BROWSER_NO_VERSION_CHECK": "1",
    "NO_UPDATE_NOTIFIER": "1",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
}


def install() -> None:
    os.environ.update(QUIET_PEERS)
    npm = shutil.which("npm") or sys.exit("The peers need Node.js with npm. Install it, then run this again.")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--target", PYTHON_PACKAGES, "-r", "requirements.txt"]
    _fetch("requirements.txt", PYTHON_PACKAGES, pip)
    flags = ["--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts", "--loglevel=error"]
    _fetch("package.json", NODE_MODULES, [npm, "install", *flags])
    # As pip does when it installs; an editable install may otherwise compile us anew at each start.
    compileall.compile_dir(HOME.parent / "reticle_cdp", quiet=1)
    sys.path.append(str(PYTHON_PACKAGES))


def _fetch(manifest: str, folder: Path, command: list[str | Path]) -> None:
    wanted, stamp = (HOME / manifest).read_bytes(), folder / ".installed"
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing bench/{manifest}", file=sys.stderr)
    shutil.rmtree(folder, ignore_errors=True)
    if subprocess.run(command, cwd=HOME).returncode:
        sys.exit(f"bench/{manifest} could not be installed.")
    stamp.write_bytes(wanted)
