"""Reads accounts and transfers into arrays. Neo4j collects whole columns, far faster than rows."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import polars as pl

from upline import settings
from upline.graph.database import Graph
from upline.ledger.arrays import Accounts, Ledger
from upline.progress import stage
from upline.settings import CaseSettings

BATCH = 100_000
# name: (a Cypher expression over the edge `t` that is never null, its type)
Columns = Mapping[str, tuple[str, type]]
_ALWAYS: Columns = {
    "source": ("id(a)", np.int64),
    "target": ("id(b)", np.int64),
    "time": ("at.epochSeconds * 1000000 + at.microsecond", np.int64),
    "amount": ("t.amount", np.float64),
}
_STATEMENT_ORDER: Columns = {
    "source_order": ("coalesce(t.source_order, -1)", np.int64),
    "target_order": ("coalesce(t.target_order, -1)", np.int64),
}


@dataclass(frozen=True)
class StoredAccounts(Accounts):
    """With Neo4j's own node ids, which hold until the next load."""

    nodes: np.ndarray
    payments: np.ndarray  # how many transfers each account made
    has_statement: np.ndarray

    def positions_of_nodes(self, nodes: np.ndarray) -> np.ndarray:
        position = np.full(self.nodes.max(initial=0) + 1, -1, np.int32)
        position[self.nodes] = np.arange(len(self))
        return position[nodes]


def read_accounts(graph: Graph) -> StoredAccounts:
    columns = graph.read(
        """MATCH (a:Account) RETURN collect(a.id) AS id, collect(a.kind) AS kind, collect(id(a)) AS node,
        collect(COUNT { (a)-[:TRANSFER]->() }) AS payments,
        collect(coalesce(a.has_statement, false)) AS held"""
    )[0]
    kinds = {"id": pl.String, "kind": pl.String, "node": pl.Int64, "payments": pl.Int64, "held": pl.Boolean}
    found = pl.DataFrame(columns, schema=kinds).sort("id")
    return StoredAccounts(found["id"], found["kind"], *(found[c].to_numpy() for c in list(kinds)[2:]))


def read_currencies(graph: Graph) -> tuple[str, ...]:
    rows = graph.read("MATCH ()-[p:PAID]->() RETURN DISTINCT p.currency AS currency")
    return tuple(sorted(row["currency"] for row in rows))


def read_ledger(
    graph: Graph,
    accounts: StoredAccounts,
    case: CaseSettings,
    details: Columns | None = None,
    payers: np.ndarray | None = None,
) -> Ledger:
    """The transfers in their total order: all of them, or those made by the accounts at `payers`."""
    currencies = read_currencies(graph)
    wanted = {**_ALWAYS, **(_STATEMENT_ORDER if accounts.has_statement.any() else {}), **(details or {})}
    payers = np.flatnonzero(accounts.payments) if payers is None else payers
    batches = np.split(payers, np.flatnonzero(np.diff(accounts.payments[payers].cumsum() // BATCH)) + 1)
    parts = []
    with (
        stage("Reading transfers", len(batches)) as advance,
        ThreadPoolExecutor(settings.database_threads()) as threads,
    ):
        for found in threads.map(
            lambda b: _read_batch(graph, accounts.nodes[b], wanted, currencies), batches
        ):
            parts += found
            advance(1)
    kinds = {name: kind for name, (_, kind) in wanted.items()} | {"currency": np.int32}
    columns = {
        name: np.concatenate([np.empty(0, kinds[name]), *(p.pop(name) for p in parts)]) for name in kinds
    }
    return Ledger(
        accounts,
        source=accounts.positions_of_nodes(columns.pop("source")),
        target=accounts.positions_of_nodes(columns.pop("target")),
        time=columns.pop("time"),
        amount=columns.pop("amount"),
        currency=columns.pop("currency"),
        currencies=currencies,
        timezone=case.timezone or "UTC",
        rates=case.rates,
        details=columns,
    ).in_order()


def _read_batch(
    graph: Graph, payers: np.ndarray, wanted: Columns, currencies: tuple[str, ...]
) -> list[dict[str, np.ndarray]]:
    collected = ", ".join(f"collect({expression}) AS {name}" for name, (expression, _) in wanted.items())
    rows = graph.read(
        f"""MATCH (a) WHERE id(a) IN $payers MATCH (a)-[t:TRANSFER]->(b) WITH a, t, b, t.timestamp AS at
        RETURN {"t.currency AS currency, " if len(currencies) > 1 else ""}{collected}""",
        payers=payers.tolist(),
    )
    code = {name: position for position, name in enumerate(currencies)}
    return [
        {name: np.array(row[name], kind) for name, (_, kind) in wanted.items()}
        | {"currency": np.full(len(row["time"]), code.get(row.get("currency", ""), 0), np.int32)}
        for row in rows
    ]
