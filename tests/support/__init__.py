"""What the tests stand on. Every server and browser here is started by the tests, on loopback."""

from .chromium import Chromium
from .daemon import COMMAND, TOKEN, Daemon, run_cli
from .driver import Reticle
from .person import Person, PersonTab
from .site import Received, Site
from .waiting import eventually, free_port, is_running

__all__ = [
    "COMMAND",
    "TOKEN",
    "Chromium",
    "Daemon",
    "Person",
    "PersonTab",
    "Received",
    "Reticle",
    "Site",
    "eventually",
    "free_port",
    "is_running",
    "run_cli",
]
