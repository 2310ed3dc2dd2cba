"""Files for spreadsheets, graph tools and Neo4j Bloom."""

from pathlib import Path

import pandas as pd

from upline.api.base import StrPath
from upline.api.investigation import Investigating, Texts, listed
from upline.api.notes import Noting
from upline.errors import CaseError, InputError
from upline.graph.database import Graph, Row
from upline.graph.exports import neighbourhood, subgraph
from upline.graph.lookup import account_id
from upline.graph.state import State
from upline.graph.structure import suspect_accounts
from upline.jobs.settled import reading
from upline.reports.bloom import deep_link
from upline.reports.spreadsheets import save_table


class Exporting(Investigating, Noting):
    def export_table(self, table: pd.DataFrame, path: StrPath) -> None:
        """Write any result as .csv or .xlsx. No cell becomes a formula, and xlsx keeps numbers' digits."""
        save_table(table, Path(path))
        self.note_export(f"{len(table)} rows to {Path(path).name}")

    def export_graphml(self, path: StrPath, accounts: Texts = None, *, hops: int | None = None) -> None:
        """The net flows within `hops` (by default 1) of these accounts, or else among the suspects."""

        def read(graph: Graph, _: State) -> tuple[list[Row], list[Row]]:
            given = [account_id(graph, account) for account in listed(accounts)]
            ids = given or suspect_accounts(graph)["account"]
            if not ids:
                raise CaseError(
                    "The case has no suspects to export. Name an account, or run `upline analyse`."
                )
            reach = int(bool(given)) if hops is None else hops
            return subgraph(graph, neighbourhood(graph, ids, reach))

        from upline.reports.graphml import save_graphml

        nodes, edges = reading(self._workspace, read)
        save_graphml(nodes, edges, Path(path))
        self.note_export(f"{len(nodes)} accounts to {Path(path).name}")

    def export_bloom(self, folder: StrPath) -> list[Path]:
        """Write a perspective, a database dump and a guide. The dump stops the database for a moment."""
        from upline.jobs.investigation.bloom import export_bloom

        def refresh(graph: Graph, seen: State) -> None:
            if seen.run_id or suspect_accounts(graph)["account"]:
                self._refresh_structure(graph, seen)

        reading(self._workspace, refresh)
        self.note_export(f"the case, for Bloom, to {Path(folder).name}")
        return export_bloom(self._workspace, Path(folder))

    @staticmethod
    def with_bloom_links(table: pd.DataFrame, address: str) -> pd.DataFrame:
        """Adds a column `bloom`, whose links open each row's account in the Bloom at `address`."""
        column = next((name for name in ("account", "counterparty") if name in table.columns), None)
        if column is None:
            raise InputError("Bloom links need a result with a column called account.")
        return table.assign(
            bloom=table[column].map(lambda id: deep_link(address, str(id)), na_action="ignore")
        )
