"""Where telemetry events go."""

from typing import NamedTuple


class Destination(NamedTuple):
    """A file, or else a URL and its key."""

    file: str = ""
    url: str = ""
    key: str = ""
