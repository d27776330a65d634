"""Where Chrome, Chromium, Edge and Brave keep their programs and profiles on each system."""

import os
import platform
from pathlib import Path

_COMMANDS = (
    "google-chrome",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "microsoft-edge",
    "microsoft-edge-stable",
    "brave-browser",
    "brave",
    "chrome",
    "msedge",
)
_LINUX_PROGRAMS = ("/opt/google/chrome/chrome", "/snap/bin/chromium", "/opt/microsoft/msedge/msedge")
_LINUX_PROFILES = (
    "google-chrome",
    "google-chrome-beta",
    "google-chrome-unstable",
    "chromium",
    "microsoft-edge",
    "BraveSoftware/Brave-Browser",
)
_LINUX_SANDBOXED_PROFILES = (
    "snap/chromium/common/chromium",
    "snap/brave/current/.config/BraveSoftware/Brave-Browser",
    ".var/app/com.google.Chrome/config/google-chrome",
    ".var/app/org.chromium.Chromium/config/chromium",
    ".var/app/com.microsoft.Edge/config/microsoft-edge",
    ".var/app/com.brave.Browser/config/BraveSoftware/Brave-Browser",
)
# The application's name, and its profile under ~/Library/Application Support.
_MACOS = {
    "Google Chrome": "Google/Chrome",
    "Chromium": "Chromium",
    "Microsoft Edge": "Microsoft Edge",
    "Brave Browser": "BraveSoftware/Brave-Browser",
    "Google Chrome Beta": "Google/Chrome Beta",
    "Google Chrome Canary": "Google/Chrome Canary",
}
# The folder that holds both `Application` and `User Data`, and the program's name.
_WINDOWS = {
    "Google/Chrome": "chrome.exe",
    "Chromium": "chrome.exe",
    "Microsoft/Edge": "msedge.exe",
    "BraveSoftware/Brave-Browser": "brave.exe",
    "Google/Chrome Beta": "chrome.exe",
    "Google/Chrome SxS": "chrome.exe",
}


def usual_programs() -> list[str]:
    """Commands and paths to try, best first."""
    match platform.system():
        case "Darwin":
            folders = (Path("/Applications"), Path.home() / "Applications")
            paths = [folder / f"{name}.app/Contents/MacOS/{name}" for name in _MACOS for folder in folders]
        case "Windows":
            roots = [
                root for name in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA") if (root := os.getenv(name))
            ]
            paths = [Path(root, folder, "Application", name) for folder, name in _WINDOWS.items() for root in roots]
        case _:
            return [*_COMMANDS, *_LINUX_PROGRAMS]
    return [*map(str, paths), *_COMMANDS]


def usual_profiles() -> list[Path]:
    home = Path.home()
    match platform.system():
        case "Darwin":
            return [home / "Library/Application Support" / folder for folder in _MACOS.values()]
        case "Windows":
            local = Path(os.getenv("LOCALAPPDATA") or home / "AppData/Local")
            return [local / folder / "User Data" for folder in _WINDOWS]
        case _:
            config = Path(os.getenv("XDG_CONFIG_HOME") or home / ".config")
            return [config / name for name in _LINUX_PROFILES] + [home / name for name in _LINUX_SANDBOXED_PROFILES]
