"""End a private browser and remove its profile.

Run as `python reaper.py PID PROFILE`, it does so when its standard input closes, which happens however its
parent dies. It imports only the standard library, to stay small.
"""

import os
import signal
import sys
import time


def end_browser(pid: int) -> None:
    """Kill the browser and its children. Its profile is thrown away, so there is nothing to save first."""
    if sys.platform == "win32":
        import subprocess

        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
    else:
        try:
            os.killpg(pid, signal.SIGKILL)
        except (ProcessLookupError, PermissionError):  # macOS gives the latter for a group of zombies.
            return


def remove_profile(profile: str) -> None:
    import shutil

    # Chromium keeps this socket in a temporary directory of its own, which only an orderly exit removes.
    link = os.path.join(profile, "SingletonSocket")
    if os.path.islink(link):
        shutil.rmtree(os.path.dirname(os.readlink(link)), ignore_errors=True)
    # A dying child can still hold or write a file for a moment.
    deadline = time.monotonic() + 2
    shutil.rmtree(profile, ignore_errors=True)
    while os.path.exists(profile) and time.monotonic() < deadline:
        time.sleep(0.02)
        shutil.rmtree(profile, ignore_errors=True)


if __name__ == "__main__":
    sys.stdin.buffer.read()
    end_browser(int(sys.argv[1]))
    remove_profile(sys.argv[2])
