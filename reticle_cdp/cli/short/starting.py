"""Start a daemon for a short command, or check that the running one holds the browser that it names."""

from contextlib import closing
from pathlib import Path
from typing import Any

from ...client.link import Link, local_url
from ...client.suiting import decode_status, mismatch
from ...mcp.starter import did_not_start, ensure_listening
from ...model.daemon.contract import Reach
from ...model.errors import Code, ReticleError
from ..options import settings_from

ATTEMPTS = 3


def ensure_daemon(port: int, token: str | None, project: Path, browser: dict[str, Any]) -> None:
    settings = settings_from(daemon=True, port=port, token=token, project=project, **browser)
    # More than once, because a daemon that is on its way out can still hold the port.
    for _ in range(ATTEMPTS):
        ensure_listening(settings)
        try:
            with closing(Link(local_url(port), settings.token)) as link:
                link.ask("/health")
                status = decode_status(link.ask("/status"), link.url)
        except ReticleError as error:
            if error.code is not Code.NO_DAEMON:
                raise
        else:
            if conflict := mismatch(Reach.of(settings), status):
                recovery = f"Choose another with --port, or end that one with `reticle-cdp stop --port {port}`."
                raise ReticleError(conflict.code, conflict.error, recovery)
            return
    raise did_not_start(port)
