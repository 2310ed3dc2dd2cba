"""Puts a large first load through Neo4j's offline importer, which replaces the whole database."""

import json
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from upline.graph import schema, state
from upline.graph.import_files import write_import_files
from upline.graph.labels import as_nodes, with_known_roles
from upline.jobs.rollback import IMPORTED
from upline.jobs.workspace import Workspace
from upline.loaders.frames import without_empty
from upline.loaders.matching.changes import Side
from upline.progress import stage
from upline.servers.neo4j import LocalNeo4j
from upline.settings import CaseSettings

# Below this many transfers, Bolt is done before the importer has started.
WORTH_IMPORTING = 50_000


@contextmanager
def alone_in_empty_case(workspace: Workspace) -> Iterator[bool]:
    """Whether `importing` may be used. If so, other commands wait until this block ends."""
    if workspace.server:
        with workspace.server.lock:
            if workspace.is_new or (schema.holds_nothing(workspace.graph) and _alone(workspace)):
                yield True
                return
    yield False


class Import:
    """Begins a load, and writes the accounts, labels, and `TRANSFER` and `PAID` edges."""

    def __init__(self, workspace: Workspace, settings: CaseSettings, folder: Path) -> None:
        self._workspace, self._aside = workspace, LocalNeo4j(folder)
        self._case = schema.new_case(settings) | {"unfinished_load": json.dumps(IMPORTED), "loads_begun": 1}
        if not workspace.is_new:
            self._case["id"] = state.current(workspace.graph).case_id

    def prepare(self, whole: Side, labels: pl.DataFrame | None, author: str) -> None:
        """After this the frames are no longer needed, and their memory can go to the importer."""
        nodes = {"Account": without_empty(whole.accounts)}
        if labels is not None:
            nodes = {"Account": with_known_roles(nodes["Account"], labels), "Label": as_nodes(labels, author)}
        nodes["UplineCase"] = pl.DataFrame([self._case | {"label_revision": int(labels is not None)}])
        self._options = write_import_files(self._aside.home, nodes, whole.transfers)
        self._is_brief = len(whole.transfers) < 500_000

    def run(self) -> None:
        server, aside = self._workspace.server, self._aside
        assert server
        self._workspace.close()
        server.stop()
        aside.admin("database", "import", "full", *self._options, "--", "neo4j", brief=self._is_brief)
        if (server.home / "data").exists():
            (server.home / "data").rename(aside.home / "replaced")
        (aside.home / "data").rename(server.home / "data")


@contextmanager
def importing(workspace: Workspace, settings: CaseSettings) -> Iterator[Import]:
    assert workspace.server
    home = workspace.server.home
    for abandoned in home.glob("import-*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    # Built aside, since the importer of a killed command runs on.
    with stage("Importing transfers"), tempfile.TemporaryDirectory(prefix="import-", dir=home) as name:
        yield Import(workspace, settings, Path(name))


def _alone(workspace: Workspace) -> bool:
    assert workspace.server
    workspace.close()
    time.sleep(0.05)  # for Neo4j to see our own connections go
    return not workspace.server.clients() and schema.holds_nothing(workspace.graph)
