"""What a job works on: a case's database, started when first needed, and its folder if that is at hand."""

import os
import threading
from dataclasses import dataclass, field

from upline.errors import CaseError
from upline.folder import CaseFolder
from upline.graph import schema, state
from upline.graph.database import Graph
from upline.servers.neo4j import LocalNeo4j
from upline.settings import CaseSettings


@dataclass(frozen=True)
class Address:
    uri: str
    password: str = field(repr=False)
    user: str = "neo4j"
    database: str = "neo4j"


class Workspace:
    def __init__(self, folder: CaseFolder | None, address: Address | None = None) -> None:
        """A worker on another machine has an `address` and no folder."""
        self.folder = folder
        self.server = LocalNeo4j(folder.path / "neo4j") if folder and not folder.uri else None
        self._address = address
        self._graph: Graph | None = None
        self._connecting = threading.RLock()

    @property
    def address(self) -> Address:
        if self._address:
            return self._address
        if self.server:
            return Address(self.server.uri, self.server.password)
        assert self.folder
        if not (password := os.environ.get("NEO4J_PASSWORD")):
            raise CaseError(
                f"This case is in the Neo4j at {self.folder.uri}. Put its password in NEO4J_PASSWORD."
            )
        return Address(str(self.folder.uri), password, self.folder.user, self.folder.database)

    @property
    def graph(self) -> Graph:
        """Starts the case's own database, or restarts it if it died."""
        with self._connecting:
            if self.server and not (
                self._graph and self.server.running() and self._graph.uri == self.server.uri
            ):
                self.close()
                self.server.start()
            self._graph = self._graph or self._connect()
            return self._graph

    @property
    def is_new(self) -> bool:
        """Whether the case is known to be empty without starting its database."""
        return self.server is not None and not self.server.has_database

    @property
    def settings(self) -> CaseSettings:
        return self.first_settings if self.is_new else state.current(self.graph).settings

    @property
    def first_settings(self) -> CaseSettings:
        return self.folder.first_settings if self.folder else CaseSettings()

    def close(self) -> None:
        with self._connecting:
            if self._graph:
                self._graph.close()
            self._graph = None

    def _connect(self) -> Graph:
        address = self.address
        graph = Graph.connect(address.uri, address.user, address.password, address.database)
        try:
            schema.prepare(graph, self.first_settings)
        except BaseException:
            graph.close()
            raise
        return graph
