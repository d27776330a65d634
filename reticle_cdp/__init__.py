"""Proof for coding agents. `Client` and `ReticleError` are the whole public Python interface."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .client.blocking import Client
    from .model.errors import ReticleError

__all__ = ["Client", "ReticleError"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that the command and the pytest plugin do not pay for an HTTP client.
    if name == "Client":
        from .client.blocking import Client

        return Client
    if name == "ReticleError":
        from .model.errors import ReticleError

        return ReticleError
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
