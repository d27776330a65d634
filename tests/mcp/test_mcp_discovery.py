"""A shim that names a browser, and a daemon that found one by itself."""

from contextlib import AsyncExitStack, closing

import pytest

from reticle_cdp.cdp import endpoint
from reticle_cdp.model.daemon.settings import Settings
from reticle_cdp.serve.daemon import claim_port
from reticle_cdp.serve.lifetime import Lifetime
from reticle_cdp.serve.server import serving
from tests.support import TOKEN, Reticle, eventually
from tests.support.host import Host


@pytest.fixture
def candidates(monkeypatch):
    found = []
    monkeypatch.setattr(endpoint, "usual_candidates", lambda: found)
    return found


@pytest.fixture
def daemon(candidates, project):
    listener = claim_port(0)
    settings = Settings(project=project, port=listener.getsockname()[1], token=TOKEN)
    with closing(Reticle(settings)) as reticle:
        stack = AsyncExitStack()
        reticle.wait_on(stack.enter_async_context(serving(reticle.dispatcher, settings, Lifetime(None), listener)))
        yield reticle
        reticle.wait_on(stack.aclose())


def test_the_shim_is_served_while_the_daemon_holds_its_browser(daemon, candidates, chromium, make_chromium, project):
    named = make_chromium()
    options = "--port", daemon.settings.port, "--token", TOKEN, "--cdp", f"http://localhost:{named.port}"
    with closing(Host(project, *options)) as host:
        assert host.greet().call("reticle_session")["code"] == "conflict"
        candidates[:] = [named.url]
        assert not host.call("reticle_session")["isError"]
        assert daemon.status()["browser"]["address"] == f"localhost:{named.port}"

        candidates[:] = [chromium.url]
        named.close()
        eventually(lambda: not daemon.status()["browser"]["connected"], "the browser to go")
        assert f"another browser (the one at localhost:{chromium.port}," in host.call("reticle_session")["error"]
