"""Livewire answers a rejected form with each component's new state, and keeps the complaints in its `memo`."""

from typing import Any

from .envelopes import in_payload
from .reader import Call, Reader, Received, Reply
from .text import parse_json


def _memos(reply: Any) -> list[Any]:
    match reply:
        case {"components": [{"snapshot": str()}, *_] as components}:
            snapshots = (parse_json(str(one.get("snapshot"))) for one in components if isinstance(one, dict))
            return [snapshot.get("memo") for snapshot in snapshots if isinstance(snapshot, dict)]
        case {"serverMemo": memo, "effects": _}:  # Version 2 has one component in a reply.
            return [memo]
    return []


def _reply(received: Received, _: Call | None) -> Reply | None:
    if not (memos := [memo for memo in _memos(received.json) if isinstance(memo, dict)]):
        return None
    # A component keeps its errors until it validates again, so they may be an earlier request's.
    failures = tuple(failure for memo in memos for failure in in_payload({"errors": memo.get("errors")}))
    return Reply((received.json, *memos), failures)


READER = Reader(reply=_reply)
