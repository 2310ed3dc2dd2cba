"""Making, opening, starting and stopping a case."""

import os
from pathlib import Path
from typing import Any, Self

from upline.errors import CaseError
from upline.folder import FORMAT, CaseFolder
from upline.graph import runs
from upline.graph.database import Graph
from upline.graph.overview import counts
from upline.graph.state import State
from upline.jobs.create import change_settings, create
from upline.jobs.settled import reading
from upline.jobs.workspace import Workspace
from upline.settings import CaseSettings, default_author
from upline.workers.broker import Broker, private_redis
from upline.workers.local import stop_workers

StrPath = str | os.PathLike[str]


class CaseBase:
    def __init__(self, path: StrPath, *, author: str | None = None) -> None:
        """Open an existing case. `author` is the name recorded with labels and runs."""
        folder = CaseFolder.open(Path(path))
        self.path = folder.path
        self.author = author or default_author()
        self._workspace = Workspace(folder)

    @classmethod
    def create(
        cls,
        path: StrPath,
        *,
        timezone: str | None = None,
        currency: str | None = None,
        rates: dict[str, float] | None = None,
        uri: str | None = None,
        user: str = "neo4j",
        database: str = "neo4j",
    ) -> Self:
        """Make the case unless it exists, give it these settings, and open it.

        With `uri` it lives in that Neo4j, whose password is read from NEO4J_PASSWORD.
        """
        given = CaseSettings.checked(timezone, currency, rates)
        if not CaseFolder.exists_at(Path(path)):
            create(CaseFolder(Path(path).resolve(), given, uri, user, database))
        elif uri and uri != CaseFolder.open(Path(path)).uri:
            raise CaseError(f"The case at {path} already has another database. Name a new folder for {uri}.")
        case = cls(path)
        change_settings(case._workspace, given)
        return case

    def start(self) -> None:
        """Start the case's database. Every other method does so when it needs to."""
        reading(self._workspace, lambda graph, state: None)

    def stop(self) -> None:
        """Stop the case's own workers and servers, so that the folder can be copied. Outside ones run on."""
        self.close()
        folder = self._workspace.folder
        assert folder
        stop_workers(folder)
        if (redis := private_redis(folder)).running():
            redis.stop()
        if self._workspace.server:
            self._workspace.server.stop()

    def status(self, show_password: bool = False) -> dict[str, Any]:
        """Where the database is and, if it is running, what it holds. Starts nothing."""
        server = self._workspace.server
        running = server is None or server.running() is not None
        contents = reading(self._workspace, _contents) if running else {}
        address = self._workspace.address
        broker = Broker.found(self._workspace.folder)
        place = {"uri": address.uri if running else None, "user": address.user}
        place["broker"] = (broker.url if show_password else broker.place) if broker else None
        secret = {"password": address.password} if show_password else {}
        return {"case": str(self.path), "format": FORMAT, "running": running} | place | secret | contents

    def close(self) -> None:
        """Disconnect. The database stays up for the next command, and stops when it has long been idle."""
        self._workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Case({str(self.path)!r})"


def _contents(graph: Graph, state: State) -> dict[str, Any]:
    run = runs.current_run(graph) or {}
    settings = {"timezone": state.settings.timezone, "currency": state.settings.currency}
    return (
        settings
        | counts(graph)
        | {"run_id": run.get("id"), "model": run.get("model"), "stale": run.get("stale")}
    )
