"""Each module has `measure(scale)`, which gives figures as JSON, and `present(figures)`, which gives `Findings`."""

from importlib import import_module
from types import ModuleType

SECTIONS = (
    "click",
    "shell",
    "rows",
    "audit",
    "start",
    "suite",
    "faults",
    "overhead",
    "timers",
    "server",
    "scaling",
    "detection",
    "programs",
    "compare",
    "soak",
)


def section(name: str) -> ModuleType:
    return import_module(f"{__name__}.{name}")
