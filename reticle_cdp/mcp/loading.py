"""Loads only what the SDK needs to serve on stdio. The whole of it takes twice as long, and 25 MB more."""

import importlib.util
import sys
from types import ModuleType
from typing import Any

# The low-level server imports these for `streamable_http_app` alone.
_HTTP_SIDE = (
    "starlette.applications",
    "starlette.middleware",
    "starlette.middleware.authentication",
    "starlette.routing",
    "mcp.server.auth.middleware.auth_context",
    "mcp.server.auth.middleware.bearer_auth",
    "mcp.server.auth.provider",
    "mcp.server.auth.routes",
    "mcp.server.auth.settings",
    "mcp.server.streamable_http",
    "mcp.server.streamable_http_manager",
    "mcp.server.transport_security",
)


class _Unloaded(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return None


def load_sdk() -> None:
    import pydantic

    # Of the SDK's hundreds of models a session uses a dozen, so each is built when first used.
    pydantic.BaseModel.model_config["defer_build"] = True
    for package in ("mcp", "mcp.server"):
        _defer_init(package)
    sys.modules.update({name: _Unloaded(name) for name in _HTTP_SIDE})
    try:
        importlib.import_module("mcp.server.lowlevel")
    finally:
        for name in _HTTP_SIDE:
            del sys.modules[name]


def _defer_init(name: str) -> None:
    """The package's `__init__` imports the client, OAuth and the high-level server, so it runs only if it is needed."""
    spec = importlib.util.find_spec(name)
    assert spec and spec.loader
    package, loader = importlib.util.module_from_spec(spec), spec.loader

    def load_for(attribute: str) -> Any:
        del vars(package)["__getattr__"]
        loader.exec_module(package)
        return getattr(package, attribute)

    vars(package)["__getattr__"] = load_for
    sys.modules[name] = package
