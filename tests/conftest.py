"""Fixtures for every test. Their classes, in `tests.support`, say what each can do."""

import gc
import os
from contextlib import ExitStack, closing

import hypothesis
import pytest
import structlog

from reticle_cdp.model.daemon.settings import Settings
from tests.support import Chromium, Daemon, Person, Reticle, Site, free_port
from tests.support.chromium import NotedBrowser
from tests.support.desktop import Desktop, DesktopPerson
from tests.support.echo import EchoServer

BROWSERS = {"shared_chromium", "chromium_url", "make_chromium", "noted_browser", "desktop"}

# Properties are seeded, and none is timed, since a busy machine would fail it.
hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[hypothesis.HealthCheck.too_slow]
)
hypothesis.settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if BROWSERS & set(item.fixturenames):
            item.add_marker("slow")
        if "desktop" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("desktop"))


def pytest_collection_finish():
    """A full collection over all that is loaded would stall the daemon and the site, which share this process."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    """No test sees the developer's settings, state, proxy, daemon or browser."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            ours = name.startswith(("RETICLE_", "DO_NOT_TRACK", "PYTEST_ADDOPTS")) and name != "RETICLE_BROWSER"
            if ours or name.lower().endswith("_proxy"):
                patch.delenv(name)
        patch.setenv("RETICLE_STATE_DIR", str(tmp_path_factory.mktemp("state")))
        patch.setenv("RETICLE_PORT", str(free_port()))
        yield


@pytest.fixture(autouse=True)
def state_dir(tmp_path_factory, monkeypatch):
    """An empty state directory for each test."""
    directory = tmp_path_factory.mktemp("state")
    monkeypatch.setenv("RETICLE_STATE_DIR", str(directory))
    return directory


@pytest.fixture(autouse=True)
def _own_log():
    """A command that a test runs in this process sets the log's level, which must not outlast the test."""
    before = structlog.get_config()
    yield
    structlog.configure(wrapper_class=before["wrapper_class"])


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


@pytest.fixture
def site():
    with closing(Site()) as started:
        yield started


@pytest.fixture(scope="session")
def shared_chromium():
    with closing(Chromium()) as started:
        yield started


@pytest.fixture(scope="session")
def shared_person(shared_chromium):
    with closing(Person(shared_chromium)) as connected:
        yield connected


@pytest.fixture
def person(shared_person):
    yield shared_person
    shared_person.tidy()


@pytest.fixture
def chromium(shared_chromium, person):
    """The browser that the run shares, tidied after the test."""
    return shared_chromium


@pytest.fixture(scope="session")
def desktop():
    with closing(Desktop()) as started:
        yield started


@pytest.fixture(scope="module")
def shared_visible(desktop):
    with closing(Chromium(desktop=desktop)) as browser, closing(DesktopPerson(browser, desktop)) as connected:
        yield connected


@pytest.fixture
def visible(shared_visible):
    """The person at a visible browser, which the tests of a module share."""
    yield shared_visible
    shared_visible.tidy()


@pytest.fixture
def make_chromium():
    """`make_chromium(port=0, extra=())` starts a browser that the test may kill."""
    with ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(closing(Chromium(*args, **options)))


@pytest.fixture
def chromium_url(request):
    """The visible browser's endpoint for a test that takes `visible`, and otherwise the shared one's."""
    if "visible" in request.fixturenames:
        return request.getfixturevalue("visible").chromium.url
    return request.getfixturevalue("chromium").url


@pytest.fixture
def make_reticle(chromium_url, project):
    """`make_reticle(**settings)` runs a dispatcher, on `chromium_url` unless given `cdp` or `launch`."""
    with ExitStack() as stack:

        def make(**settings):
            usual = {"project": project} | ({} if settings.get("launch") else {"cdp": chromium_url})
            return stack.enter_context(closing(Reticle(Settings(**usual | settings))))

        yield make


@pytest.fixture
def reticle(make_reticle):
    return make_reticle()


@pytest.fixture
def make_daemon(chromium_url, project):
    """`make_daemon(*options, env=None, token=TOKEN)` runs `serve`, on the shared browser unless told another."""
    with ExitStack() as stack:

        def make(*options, **rest):
            browser = () if {"--cdp", "--launch"} & set(options) else ("--cdp", chromium_url)
            return stack.enter_context(closing(Daemon(project, *browser, *options, **rest)))

        yield make


@pytest.fixture
def echo():
    with closing(EchoServer()) as server:
        yield server


@pytest.fixture
def noted_browser(tmp_path):
    return NotedBrowser(tmp_path)
