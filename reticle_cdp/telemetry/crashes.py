"""A crash as its type and our own frames. Its message may quote anything, so it is never read."""

import traceback
from pathlib import Path

from .events import RuntimeCrashed
from .vocabulary import CrashOrigin

MOST_FRAMES = 12
_PACKAGE = Path(__file__).parent.parent


def crash_of(error: BaseException, origin: CrashOrigin) -> RuntimeCrashed:
    frames = [
        f"{path.relative_to(_PACKAGE).as_posix()}:{line} {frame.f_code.co_name}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if (path := Path(frame.f_code.co_filename)).is_relative_to(_PACKAGE)
    ]
    return RuntimeCrashed(origin, type(error).__name__, frames[::-1][:MOST_FRAMES])
