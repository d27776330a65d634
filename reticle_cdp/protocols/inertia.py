"""Inertia answers a rejected form with the next page's data, and keeps the complaints in `props.errors`."""

from .envelopes import in_payload
from .reader import Call, Reader, Received, Reply


def _reply(received: Received, _: Call | None) -> Reply | None:
    if "x-inertia" not in received.headers or not isinstance(received.json, dict):
        return None
    props = received.json.get("props")
    return Reply((props, received.json), in_payload({"errors": props.get("errors")}) if isinstance(props, dict) else ())


READER = Reader(reply=_reply, headers=("x-inertia",))
