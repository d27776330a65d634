"""What an audit finds."""

from enum import StrEnum
from typing import Annotated

from msgspec import Meta

from ..wire import Wire

Widths = Annotated[list[Annotated[int, Meta(ge=50, le=8000)]], Meta(max_length=8)]
AuditScope = Annotated[str, Meta(min_length=1, max_length=1000)]


class FindingKind(StrEnum):
    """The gravest first."""

    BUILD_ERROR = "build-error"
    CONSOLE_ERROR = "console-error"
    FAILED_REQUEST = "failed-request"
    BROKEN_IMAGE = "broken-image"
    STUCK_LOADING = "stuck-loading"
    DEBRIS = "debris"
    OVERFLOW = "overflow"
    UNREACHABLE = "unreachable"
    COVERED = "covered"
    INVISIBLE = "invisible"
    CLIPPED_TEXT = "clipped-text"
    OVERLAPPING_TEXT = "overlapping-text"
    UNREADABLE = "unreadable"
    UNNAMED = "unnamed"
    WCAG = "wcag"


class AuditFinding(Wire):
    kind: FindingKind
    desc: str
    ref: str | None = None
    source: str | None = None
    width: int | None = None
    """The first of the widths that show it. Left out if several were asked for, and all do."""
