"""Flows as pytest tests. pytest loads this in every project, so without `--reticle-url` it imports nothing more."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("reticle", "reticle-cdp")
    group.addoption("--reticle-url", metavar="URL", help="Run the saved flows as tests against the app at URL.")
    group.addoption(
        "--reticle-cdp", metavar="URL", help="Attach to this CDP endpoint (RETICLE_CDP_URL), and launch no browser."
    )
    group.addoption(
        "--reticle-start", metavar="COMMAND", help="Start the app with this, unless the URL answers, and end it after."
    )
    group.addoption("--reticle-faults", action="store_true", help="Also try each step's request under faults.")
    group.addoption("--reticle-storage-state", metavar="FILE", help="Start signed in (Playwright's format).")
    group.addoption(
        "--reticle-confirm-dangerous", action="store_true", help="Let flows press controls named like delete or pay."
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("reticle_url") is not None:
        from .collecting import FlowPlugin

        config.pluginmanager.register(FlowPlugin(config), "reticle-flows")
    elif config.getoption("reticle_start") is not None:
        raise pytest.UsageError("--reticle-start needs --reticle-url, to know when the app is up")
