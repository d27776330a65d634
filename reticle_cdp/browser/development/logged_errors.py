"""A framework logs the errors that it catches. The call's stack is then all its own, and the error's is the app's."""

from ...cdp.connection import Session
from ...model.wire import Json
from ..sourcemaps import parse_stack
from ..tab import Tab


def follow_logged_errors(tab: Tab) -> None:
    def on_event(session: Session, method: str, params: Json) -> None:
        if method != "Runtime.consoleAPICalled" or params["type"] != "error":
            return
        error = next((one for one in params["args"] if one.get("subtype") == "error"), None)
        if error and tab.tree.in_context(session, params["executionContextId"]):
            for log in tab.journal.errors.since(tab.journal.cursor - 1):
                log.stack += parse_stack(error.get("description", ""))

    tab.listeners.append(on_event)
