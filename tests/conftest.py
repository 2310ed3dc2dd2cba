"""One Neo4j serves the whole test run. The tests start it themselves, and empty it between uses."""

import contextlib
import io
import json
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from upline import Case
from upline.cli.main import main

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def environment():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("UPLINE_MEMORY_GB", "6")
        patch.setenv("UPLINE_IDLE_MINUTES", "10")
        yield patch


@pytest.fixture(scope="session")
def host(tmp_path_factory, environment):
    """The case whose server the others borrow as an outside one."""
    case = Case.create(tmp_path_factory.mktemp("host"))
    case.start()
    environment.setenv("NEO4J_PASSWORD", case.status(show_password=True)["password"])
    yield case
    case.stop()


@pytest.fixture(scope="session")
def new_case(host, tmp_path_factory):
    """Call it for an empty case. That ends the one before, since they share a database."""
    opened = []

    def make(**settings):
        while opened:
            opened.pop().close()
        workspace = host._workspace
        workspace.graph.write("MATCH (n) DETACH DELETE n")
        opened.append(Case.create(tmp_path_factory.mktemp("case"), uri=workspace.address.uri, **settings))
        return opened[0]

    return make


@pytest.fixture
def case(new_case):
    return new_case()


@pytest.fixture
def own_folder(tmp_path, environment):
    """The place for a case with a server of its own, which costs seconds to start."""
    yield tmp_path / "own"
    if (tmp_path / "own/case.json").exists():
        Case(tmp_path / "own").stop()


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture(scope="session")
def upline():
    """Runs a command line in this process."""

    def run(*arguments):
        out, err = io.StringIO(), io.StringIO()
        with (
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
            pytest.raises(SystemExit) as end,
        ):
            main([str(argument) for argument in arguments])
        return Outcome(end.value.code or 0, out.getvalue(), err.getvalue())

    return run
