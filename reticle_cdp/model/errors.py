"""The exception tree. Its three roots share no base class, so that catching one never hides another.

ReticleError        We refuse the call, and say what to do next. It is the only one that callers see.
CdpError            The browser could not do it, which is normal while pages come and go (`cdp.connection`).
    Rejected        It answered with an error.
    Detached        The target went away.
    NoReply         The deadline passed.
    NotInstalled    Our script does not run in that document (`page.bridge`).
InternalError       A bug of ours, as is any other exception that nobody catches.
    ScriptError     A page script threw, or returned the wrong type (`page.bridge`).
    Undecodable     A message lacks a field that we read (`cdp.decoding`).

A bug ends the call with the code `internal`. Where no call is waiting, as in a listener, it goes to
`Session.report_bug`, and a verdict on any window that includes that moment is `unknown`.
"""

from enum import StrEnum
from typing import Any

from msgspec import Struct

from .support.printing import printable


class Code(StrEnum):
    BAD_ARGUMENTS = "bad_arguments"
    UNAUTHORIZED = "unauthorized"
    FORBIDDEN = "forbidden"
    ORIGIN_NOT_ALLOWED = "origin_not_allowed"
    OUTSIDE_PROJECT = "outside_project"
    UNKNOWN_TOOL = "unknown_tool"
    UNKNOWN_ROUTE = "unknown_route"
    METHOD_NOT_ALLOWED = "method_not_allowed"
    NO_SESSION = "no_session"
    AMBIGUOUS_SESSION = "ambiguous_session"
    SESSION_GONE = "session_gone"
    SESSION_AWAY = "session_away"
    PAGE_UNRESPONSIVE = "page_unresponsive"
    PAGE_CHANGED = "page_changed"
    THROTTLED = "throttled"
    NAVIGATION_FAILED = "navigation_failed"
    STALE_REF = "stale_ref"
    NO_MATCH = "no_match"
    AMBIGUOUS_TARGET = "ambiguous_target"
    NOT_ACTIONABLE = "not_actionable"
    NEEDS_CONFIRMATION = "needs_confirmation"
    NOT_FOUND = "not_found"
    BAD_FILE = "bad_file"
    CONFLICT = "conflict"
    TOO_LARGE = "too_large"
    NOT_JSON = "not_json"
    NO_BROWSER = "no_browser"
    NO_DAEMON = "no_daemon"
    INTERRUPTED = "interrupted"
    PORT_TAKEN = "port_taken"
    INTERNAL = "internal"


# Every other code says that the page or session is in no state for the call: 409.
_STATUS = {
    Code.BAD_ARGUMENTS: 400,
    Code.UNAUTHORIZED: 401,
    Code.FORBIDDEN: 403,
    Code.ORIGIN_NOT_ALLOWED: 403,
    Code.OUTSIDE_PROJECT: 403,
    Code.UNKNOWN_TOOL: 404,
    Code.UNKNOWN_ROUTE: 404,
    Code.METHOD_NOT_ALLOWED: 405,
    Code.TOO_LARGE: 413,
    Code.NOT_JSON: 415,
    Code.INTERNAL: 500,
    Code.NO_BROWSER: 503,
    Code.NO_DAEMON: 503,
    Code.INTERRUPTED: 503,
}


class ErrorBody(Struct, omit_defaults=True):
    error: str
    code: Code
    recovery: str
    control: dict[str, Any] | None = None
    """What the person at the panel has said or done, as in a result."""


class ReticleError(Exception):
    """A refused call: what went wrong (`error`), its kind (`code`) and the next step (`recovery`).

    `recovery` is an instruction to an agent, so it never holds text from a page.
    """

    def __init__(self, code: Code, error: str, recovery: str, control: dict[str, Any] | None = None) -> None:
        super().__init__(code, error, recovery)
        self.code, self.error, self.recovery, self.control = code, error, recovery, control

    def __str__(self) -> str:
        return printable(f"{self.error} {self.recovery}")

    @property
    def status(self) -> int:
        return _STATUS.get(self.code, 409)

    @property
    def body(self) -> ErrorBody:
        return ErrorBody(self.error, self.code, self.recovery, self.control)


class InternalError(Exception):
    """A bug of ours. Never catch it to carry on as if the page were quiet or gone."""


def no_browser(error: str, recovery: str) -> ReticleError:
    return ReticleError(Code.NO_BROWSER, error, recovery)


def bad_arguments(
    error: str, recovery: str = "Correct the call. reticle_tools {names} lists each argument."
) -> ReticleError:
    return ReticleError(Code.BAD_ARGUMENTS, error, recovery)
