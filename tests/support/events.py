"""A loopback endpoint for telemetry, and the events that it, or a file, has been given."""

import json


class Events(list):
    def named(self, kind):
        return [event["properties"] for event in self if event["event"] == kind]

    def fields(self, kind, block, *keys):
        return [tuple(found.get(f"{block}_{key}") for key in keys) for found in self.named(kind)]


def events_in(file):
    """A line that is still being written is left for the next look."""
    return Events(map(json.loads, file.read_bytes().split(b"\n")[:-1] if file.exists() else ()))


def events_at(site):
    return Events(event for sent in site.received if sent.name == "batch" for event in json.loads(sent.body)["batch"])
