"""Noticing a dead host on Windows, with the platform faked and real processes."""

import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from tests.support import eventually, is_running

pytestmark = pytest.mark.slow

RUN_THE_REST = "import subprocess, sys; subprocess.call(sys.argv[1:])"
# On Windows the parent's id never changes.
SHIM = """
import os, sys, psutil
from reticle_cdp.mcp import host
parent = os.getppid()
sys.platform, os.getppid, host.CHECK_SECONDS = "win32", lambda: parent, 0.01
def sleep(seconds, real=host.time.sleep):
    print(os.getpid(), flush=True)
    real(seconds)
host.time.sleep = sleep
host.wait_for_death(parent)
"""


@pytest.mark.parametrize("launchers", [0, 2])
def test_the_hosts_death_is_noticed_through_launchers_that_outlive_it(launchers):
    shim = [*[sys.executable, "-c", RUN_THE_REST] * launchers, sys.executable, "-c", SHIM, "mcp"]
    with subprocess.Popen(
        [sys.executable, "-c", f"import subprocess; subprocess.call({shim!r})"], stdout=subprocess.PIPE
    ) as host:
        watching = [int(host.stdout.readline()) for _ in range(3)][-1]
        started = psutil.Process(host.pid).children(recursive=True)
        try:
            host.kill()
            host.wait()
            eventually(lambda: not is_running(watching), "the shim to exit")
        finally:
            for process in started:
                with suppress(psutil.NoSuchProcess):  # The launchers are ending by themselves, now that the shim has.
                    process.kill()
