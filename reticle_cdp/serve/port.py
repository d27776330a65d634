"""Claim the daemon's port. This imports little, so a taken port is reported before the heavy imports."""

import errno
import os
import socket

from ..model.daemon.contract import HOST
from ..model.errors import Code, ReticleError


def claim_port(port: int) -> socket.socket:
    """Listen at once: a client that connects while the daemon is still starting waits in the backlog."""
    try:
        return socket.create_server((HOST, port), backlog=128)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ReticleError(
                Code.PORT_TAKEN,
                f"Port {port} is already in use.",
                f"Choose another with --port, or end a daemon there with `reticle-cdp stop --port {port}`.",
            ) from None
        reason = os.strerror(error.errno or 0)
        raise ReticleError(
            Code.PORT_TAKEN, f"Port {port} cannot be used: {reason}.", "Choose another with --port."
        ) from None
