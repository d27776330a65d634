"""The machine and the versions that figures were taken with."""

import asyncio
import json
import os
import platform
import re
import subprocess
from importlib.metadata import version
from pathlib import Path

import psutil

from reticle_cdp.cdp.launch import find_browser
from reticle_cdp.model.version import VERSION

from .install import HOME, NODE_MODULES

_GLANCE_SECONDS, _MOST_GLANCES = 0.1, 30


async def at_rest() -> None:
    """Wait until the browsers and servers that we started have all but stopped working."""
    family = psutil.Process().children(recursive=True)

    def spent() -> float:
        readings = (process.as_dict(["cpu_times"])["cpu_times"] for process in family if process.is_running())
        return sum(reading.user + reading.system for reading in readings if reading)

    for _ in range(_MOST_GLANCES):
        before = spent()
        await asyncio.sleep(_GLANCE_SECONDS)
        if spent() - before < 0.3 * _GLANCE_SECONDS:
            return


def _output(*command: str) -> str:
    return subprocess.run(command, cwd=HOME, capture_output=True, text=True).stdout.strip()


def describe() -> dict[str, str]:
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    memory = psutil.virtual_memory().total / 2**30
    packages = json.loads((HOME / "package.json").read_bytes())["dependencies"]
    return {
        "Hardware": f"{named[1] if named else platform.machine()}, {cores} cores, {memory:.0f} GB, {platform.system()}",
        "Browser": _output(find_browser(os.environ.get("RETICLE_BROWSER")), "--version"),
        "reticle-cdp": VERSION,
        "Python": platform.python_version(),
        "Node.js": _output("node", "--version").removeprefix("v"),
        "playwright (PyPI)": version("playwright"),
        **{name: json.loads((NODE_MODULES / name / "package.json").read_bytes())["version"] for name in packages},
    }
