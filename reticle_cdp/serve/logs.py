"""Send the log to standard error. A command that runs a dispatcher calls `log_to_stderr` first."""

import sys
import traceback
from collections.abc import MutableMapping
from typing import Any

from ..model.support.printing import printable


def log_to_stderr(level: str = "info") -> None:
    import structlog

    structlog.configure(
        processors=[
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.add_log_level,
            _describe_exception,
            structlog.processors.LogfmtRenderer(key_order=["timestamp", "level", "event"], bool_as_flag=False),
            lambda logger, method, line: printable(str(line)),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        # The stream is looked up for each line, since a host such as pytest replaces it and closes the old one.
        logger_factory=lambda *names: structlog.WriteLogger(sys.stderr),
    )


def _describe_exception(logger: object, method: str, event: MutableMapping[str, Any]) -> MutableMapping[str, Any]:
    """Give an exception's type and frames. Its message may quote an argument or a page, so it is left out."""
    given = event.pop("exc_info", None)
    error = given if isinstance(given, BaseException) else sys.exception()
    if given and error:
        frames = traceback.extract_tb(error.__traceback__)
        event["exception"] = type(error).__name__
        event["at"] = " < ".join(f"{frame.filename}:{frame.lineno}" for frame in reversed(frames))
    return event
