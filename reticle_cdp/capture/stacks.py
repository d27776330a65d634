"""Reads the page's label, and the app's own frames, off a CDP stack trace."""

import re

from ..devtools import Runtime
from ..model.proof.records import CallSite, Cause

OWN_SCRIPTS = "reticle-cdp://"
MOST_FRAMES = 24
_LABEL = re.compile(r"reticle\$(\d+)\$(\d+)\$([caidpr]*)")


def parse_label(label: str) -> Cause | None:
    if match := _LABEL.fullmatch(label):
        return Cause(int(match[1]), int(match[2]), *(flag in match[3] for flag in "caidpr"))
    return None


def read_stack(trace: Runtime.StackTrace | None) -> tuple[Cause | None, tuple[CallSite, ...]]:
    cause, sites = None, list[CallSite]()
    for frame in trace.call_frames if trace else ():
        if frame.url.startswith(OWN_SCRIPTS):
            cause = cause or parse_label(frame.function_name)
        elif len(sites) < MOST_FRAMES:
            sites.append(CallSite(frame.url[:500], frame.line_number, frame.column_number, frame.script_id))
    return cause, tuple(sites)
