"""Feedback as an event."""

import os
from pathlib import Path
from typing import Literal

from .events import FeedbackSubmitted
from .vocabulary import FeedbackKind, member


def feedback_event(source: Literal["person", "agent"], kind: str, masked: str, project: Path) -> FeedbackSubmitted:
    """`masked` is the text with its secrets masked. A pasted path loses the part that names its owner."""
    for folder, stand_in in ((str(project), "."), (os.path.expanduser("~"), "~")):
        if len(Path(folder).parts) > 1:
            masked = masked.replace(folder, stand_in)
    return FeedbackSubmitted(source, member(kind.strip().lower(), FeedbackKind), masked)
