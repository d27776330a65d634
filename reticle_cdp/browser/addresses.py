"""Where the browser found each host that a tab has used. It may resolve names otherwise than this process does."""

from ..cdp.connection import Session
from ..devtools import Network
from ..model.support.hosts import host_of
from .tab import Tab


class Addresses:
    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._by_origin: dict[str, str] = {}
        tab.listen(self._on_reply)

    def by_host(self) -> dict[str, str | None]:
        """None for a host that the browser could not find."""
        failures = self._tab.journal.ledger.failed_reads.since(0)
        unknown = [host_of(read.url) for read in failures if read.error == "net::ERR_NAME_NOT_RESOLVED"]
        return dict.fromkeys(unknown) | {
            host_of(origin): found.strip("[]") for origin, found in self._by_origin.items()
        }

    def _on_reply(self, session: Session, event: Network.ResponseReceived) -> None:
        reply = event.response
        origin = reply.url[: reply.url.find("/", len("https://"))]
        # With another port, the address is a proxy's.
        if reply.remote_ip_address and (reply.remote_port in (80, 443) or origin.endswith(f":{reply.remote_port}")):
            self._by_origin[origin] = reply.remote_ip_address
