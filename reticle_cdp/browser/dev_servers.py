"""What a development server says to the page: that an edit has been applied, and much that is no part of the app."""

import re

from ..cdp.connection import Session
from ..model.wire import Json
from .sourcemaps import forget_maps
from .tab import Tab

_APPLIED = re.compile(r"\[vite\] (?:css )?hot updated|\[HMR\] Updated modules")


def follow_dev_server(tab: Tab) -> None:
    def on_event(session: Session, method: str, params: Json) -> None:
        if (
            method == "Runtime.consoleAPICalled"
            and params["args"]
            and _APPLIED.match(str(params["args"][0].get("value")))
        ):
            tab.journal.edited = tab.journal.tick()
            forget_maps(tab)

    tab.listeners.append(on_event)
