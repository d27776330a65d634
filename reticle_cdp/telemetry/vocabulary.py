"""The closed lists that events draw on, and the allow-list through which anyone else's text must pass."""

from collections.abc import Iterable
from enum import StrEnum
from typing import TypeVar

E = TypeVar("E", bound=StrEnum)
OTHER = "other"


def allowed(text: object, vocabulary: Iterable[str]) -> str:
    """Our own spelling of a word that we defined. Anything else is `other`."""
    return next((word for word in vocabulary if word == text), OTHER)


def member(text: object, vocabulary: type[E]) -> E:
    return vocabulary(allowed(text, vocabulary))


class Brand(StrEnum):
    CHROME = "chrome"
    EDGE = "edge"
    OPERA = "opera"
    OTHER = "other"

    @classmethod
    def of(cls, product: str) -> "Brand | None":
        """From the browser's own `Name/version`. None if it has not said."""
        names = {"Chrome": cls.CHROME, "Edg": cls.EDGE, "Edge": cls.EDGE, "OPR": cls.OPERA}
        return names.get(product.partition("/")[0].removeprefix("Headless"), cls.OTHER) if product else None


class Platform(StrEnum):
    LINUX = "linux"
    MACOS = "darwin"
    WINDOWS = "win32"
    OTHER = "other"


class CrashOrigin(StrEnum):
    """Each is also the name of the log line that tells of it."""

    CALL = "call_failed"
    REQUEST = "request_failed"
    BROWSER_EVENT = "cdp_event_failed"
    OBSERVER = "observer_failed"
    TASK = "task_failed"
    DAEMON = "daemon_failed"
    OTHER = "other"


class FeedbackKind(StrEnum):
    BUG = "bug"
    GAP = "gap"
    AMBIGUITY = "ambiguity"
    IDEA = "idea"
    OTHER = "other"


class Library(StrEnum):
    """By its name in `package.json`."""

    REACT = "react"
    VUE = "vue"
    SVELTE = "svelte"
    ANGULAR = "@angular/core"
    SOLID = "solid-js"
    PREACT = "preact"
    LIT = "lit"
    NEXT = "next"
    NUXT = "nuxt"
    SVELTEKIT = "@sveltejs/kit"
    ASTRO = "astro"
    VITE = "vite"
    WEBPACK = "webpack"
    TYPESCRIPT = "typescript"
    REDUX = "react-redux"
    ZUSTAND = "zustand"
    JOTAI = "jotai"
    PINIA = "pinia"
    TANSTACK_QUERY = "@tanstack/react-query"
    OTHER = "other"
