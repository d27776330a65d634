"""Collects each saved flow as a test, and offers the `reticle` fixture."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from ..model.daemon.contract import address_of, origin_of
from ..model.daemon.settings import Settings
from ..model.errors import ReticleError
from ..server_logs.starting import AppFailed, StartedApp
from ..workspace.flows import FOLDER, SUFFIX, entry_for, flow_names
from ..workspace.formats.runs import FlowStatus
from ..workspace.project import Workspace
from ..workspace.reports.text import details

if TYPE_CHECKING:
    from .running import Runner, Session


class FlowPlugin:
    def __init__(self, config: pytest.Config) -> None:
        self._config, self.url = config, config.getoption("reticle_url").strip()
        self._app: StartedApp | None = None
        here = config.invocation_params.dir
        root = here if (here / ".reticle").is_dir() else config.rootpath
        self.workspace, self.folder = Workspace(root), root / ".reticle" / FOLDER
        cdp = (config.getoption("reticle_cdp") or os.environ.get("RETICLE_CDP_URL", "")).strip()
        try:
            origin = origin_of(self.url)
            if cdp:
                address_of(cdp)
        except ValueError:
            raise pytest.UsageError("--reticle-url and --reticle-cdp take URLs, as in http://localhost:3000") from None
        self._settings = Settings(
            project=root,
            cdp=(cdp if "://" in cdp else f"http://{cdp}") if cdp else None,
            launch=not cdp,
            browser=os.environ.get("RETICLE_BROWSER") or None,
            allow_origins=(origin,),
            present=False,
            adopt_tabs=False,
        )

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        """Under xdist the controller starts the app, once, before there are workers."""
        config, command = self._config, self._config.getoption("reticle_start")
        if command is None or hasattr(config, "workerinput") or config.getoption("collectonly"):
            return
        self._app = StartedApp(command, self.url, self.workspace.root)
        config.add_cleanup(self._app.__exit__)
        try:
            self._app.__enter__()
        except AppFailed as failure:
            pytest.exit(str(failure), pytest.ExitCode.TESTS_FAILED)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        try:
            if self._app:
                self._app.require_running()
        except AppFailed as failure:
            pytest.exit(str(failure), session.exitstatus or pytest.ExitCode.TESTS_FAILED)

    @cached_property
    def runner(self) -> "Runner":
        """Started by the first test that needs it, so xdist's controller never has a browser."""
        from .running import Runner

        state = self._config.getoption("reticle_storage_state")
        runner = Runner(self._settings, self.url, self._config.invocation_params.dir / state if state else None)
        self._config.add_cleanup(runner.close)
        return runner

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> "FlowFile | None":
        if file_path.is_relative_to(self.folder) and file_path.suffix.lower() == SUFFIX:
            return self._file(parent, file_path.relative_to(self.folder).with_suffix("").as_posix())
        return None

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, session: pytest.Session, items: list[pytest.Item]) -> None:
        """pytest does not look into hidden folders. Paths on the command line still choose what runs."""
        config = self._config
        named = [(config.invocation_params.dir / argument).resolve() for argument in config.args]
        if config.args_source is config.ArgsSource.ARGS and not any(map(self.folder.resolve().is_relative_to, named)):
            return
        known = {item.name for item in items if isinstance(item, FlowItem)}
        try:
            names = [name for name in flow_names(self.workspace) if name not in known]
        except ReticleError as error:
            raise pytest.UsageError(str(error)) from None
        for name in names:
            items.extend(session.genitems(self._file(session, name)))

    def _file(self, parent: pytest.Collector, name: str) -> "FlowFile":
        # The same on every host, wherever the project lies, as xdist requires.
        nodeid = f".reticle/{FOLDER}/{name}{SUFFIX}"
        file = FlowFile.from_parent(parent, path=self.workspace.root / nodeid, nodeid=nodeid)
        file.plugin, file.flow_name = self, name
        return file

    @pytest.fixture
    def reticle(self) -> "Iterator[Session]":
        """`reticle.call(tool, **args)`, in a fresh context that is open at --reticle-url."""
        with self.runner.session() as session:
            yield session


class FlowFile(pytest.File):
    plugin: FlowPlugin
    flow_name: str

    def collect(self) -> Iterator[pytest.Item]:
        entry = entry_for(self.plugin.workspace, self.flow_name)
        item = FlowItem.from_parent(self, name=entry.name)
        item.plugin, item.fault = self.plugin, entry.fault
        if entry.flow:
            item.extra_keyword_matches.update(entry.flow.labels)
            if entry.flow.status != "active":
                item.add_marker(pytest.mark.skip(reason=f"the flow's status is {entry.flow.status}"))
        yield item


class FlowItem(pytest.Item):
    plugin: FlowPlugin
    fault: ReticleError | None

    def runtest(self) -> None:
        if self.fault:
            raise self.fault
        option = self.config.getoption
        run = self.plugin.runner.verify(self.name, option("reticle_confirm_dangerous"), option("reticle_faults"))
        [flow] = run.flows
        if flow.status is not FlowStatus.PASS:
            first, *rest = details(run, flow)
            pytest.fail("\n".join([f"{flow.status}: {first.removeprefix('why: ')}", *rest]), pytrace=False)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        return str(excinfo.value) if isinstance(excinfo.value, ReticleError) else super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"flow {self.name}"
