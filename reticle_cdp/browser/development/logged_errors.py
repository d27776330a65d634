"""When a framework logs an error that it caught, only the error's own stack shows the app's code, so we add it."""

from ...cdp.connection import Session
from ...devtools import Runtime
from ..sourcemaps import parse_stack
from ..tab import Tab


def follow_logged_errors(tab: Tab) -> None:
    def on_console(session: Session, event: Runtime.ConsoleAPICalled) -> None:
        if event.type != "error" or tab.recorder.last_recorded is not event:
            return
        error = next((one for one in event.args if one.subtype == "error"), None)
        if error and tab.tree.in_context(session, event.execution_context_id):
            for log in tab.journal.errors.since(tab.journal.cursor - 1):
                log.stack += parse_stack(error.description or "")

    tab.listen(on_console)
