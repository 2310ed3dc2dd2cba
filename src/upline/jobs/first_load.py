"""Puts a large first load through Neo4j's offline importer, which replaces the whole database."""

import json
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from upline.graph import schema, state
from upline.graph.import_files import write_import_files
from upline.jobs.workspace import Workspace
from upline.progress import stage
from upline.servers.neo4j import LocalNeo4j
from upline.settings import CaseSettings

# Below this many transfers, Bolt is done before the importer has started.
WORTH_IMPORTING = 50_000


@contextmanager
def alone_in_empty_case(workspace: Workspace) -> Iterator[bool]:
    """Whether `import_ledger` may be used. If so, other commands wait until this block ends."""
    if workspace.server:
        with workspace.server.lock:
            if workspace.is_new or (schema.holds_nothing(workspace.graph) and _alone(workspace)):
                yield True
                return
    yield False


def import_ledger(
    workspace: Workspace, settings: CaseSettings, accounts: pl.DataFrame, transfers: pl.DataFrame, note: Any
) -> None:
    """Does what `begin_load(note)`, `write_accounts` and `add_transfers` do. The load is left unfinished."""
    server = workspace.server
    assert server
    case = schema.new_case(settings) | {"unfinished_load": json.dumps(note), "loads_begun": 1}
    if not workspace.is_new:
        case["id"] = state.current(workspace.graph).case_id
    workspace.close()
    server.stop()
    for abandoned in server.home.glob("import-*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    # Built aside, since the importer of a killed command runs on.
    with stage("Importing transfers"), tempfile.TemporaryDirectory(prefix="import-", dir=server.home) as name:
        aside = LocalNeo4j(Path(name))
        options = write_import_files(aside.home, case, accounts, transfers)
        aside.admin("database", "import", "full", *options, "--", "neo4j", brief=len(transfers) < 500_000)
        if (server.home / "data").exists():
            (server.home / "data").rename(aside.home / "replaced")
        (aside.home / "data").rename(server.home / "data")


def _alone(workspace: Workspace) -> bool:
    assert workspace.server
    workspace.close()
    time.sleep(0.05)  # for Neo4j to see our own connections go
    return not workspace.server.clients() and schema.holds_nothing(workspace.graph)
