"""The data stream of Vercel's AI SDK 4: each line is a code for its kind, a colon, and JSON."""

from .reader import Call, Failure, Reader, Received, Reply, views_of_batch
from .text import json_or_text

_HEADER = "x-vercel-ai-data-stream"
_ERROR = "3"


def _reply(received: Received, _: Call | None) -> Reply | None:
    if _HEADER not in received.headers:
        return None
    parts = [
        (line.partition(":")[0], json_or_text(line.partition(":")[2])) for line in received.text.split("\n") if line
    ]
    failures = tuple(Failure({"error": value}) for code, value in parts if code == _ERROR)
    return Reply(views_of_batch([value for _, value in parts]), failures)


READER = Reader(reply=_reply, headers=(_HEADER,))
