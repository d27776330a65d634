"""reticle_session: feedback."""

import asyncio

from ...engine.call import Call
from ...model.wire import Wire
from ...workspace.feedback import keep_feedback
from ..operation import Operation


class FeedbackArgs(Wire):
    text: str
    kind: str = "other"


class FeedbackKept(Wire):
    path: str
    sent: bool
    """Whether it also reached a file or an endpoint that the user has named."""


@Operation("session", "feedback", retired="feedback", drives=False, among_thirty=True)
async def feedback(call: Call, args: FeedbackArgs) -> FeedbackKept:
    """Note a fault or a gap in reticle-cdp; kind is bug, gap, ambiguity, idea or other.

    It is kept in the project, and goes to the user's own telemetry if they have turned that on.
    """
    kind, text = map(call.services.redactor.text, (args.kind, args.text))
    return FeedbackKept(await asyncio.to_thread(keep_feedback, call.workspace, kind, text), sent=False)
