"""The money-flow network in GDS's memory: one edge for each pair, along its net flow."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from upline.errors import UplineError
from upline.graph import leases
from upline.graph.database import Graph
from upline.graph.ledger_reads import StoredAccounts

if TYPE_CHECKING:
    from graphdatascience import GraphDataScience

# GDS draws most of a sample from about this many first nodes.
SAMPLED_FROM = 4096

_ONE_CURRENCY = "MATCH (a)-[f:NET_FLOW]->(b) WITH a, b, f.amount AS amount"
_ON_ONE_SCALE = """MATCH (a:Account)-[f:NET_FLOW]-(b) WHERE id(a) < id(b) WITH a, b, f ORDER BY f.currency
WITH a, b, sum(f.amount * $scales[f.currency] * CASE startNode(f) WHEN a THEN 1 ELSE -1 END) AS net
WHERE net <> 0
WITH CASE WHEN net > 0 THEN [a, b] ELSE [b, a] END AS ends, abs(net) AS amount
WITH ends[0] AS a, ends[1] AS b, amount"""
_PROJECT = """CALL () {{
  UNWIND range(0, $accounts - 1) AS source RETURN source, null AS target, null AS type, null AS properties
  UNION ALL
  {flows} WITH [$place[id(a)], $place[id(b)]] AS ends, {{amount: amount}} AS properties
  UNWIND [0, 1] AS way
  RETURN ends[way] AS source, ends[1 - way] AS target, ['PAYS', 'PAID_BY'][way] AS type, properties
}}
WITH gds.graph.project(
  $name, source, target,
  {{relationshipType: type, relationshipProperties: properties}}, {{readConcurrency: 1}}
) AS made RETURN made.relationshipCount AS edges"""
_PREFIX = "upline-flows-"
_DROP = """CALL gds.graph.list() YIELD graphName AS name WHERE name STARTS WITH $prefix
CALL gds.graph.drop(name, false) YIELD graphName RETURN 1"""


@dataclass(frozen=True)
class Network:
    """A projection with `PAYS` edges, and the same edges reversed as `PAID_BY`."""

    gds: "GraphDataScience"
    projected: Any
    edges: int
    _account_at: np.ndarray

    def per_account(self, streamed: Any) -> np.ndarray:
        """The `score` column of a GDS stream, in the order of the accounts."""
        return np.array(streamed["score"], float)[np.argsort(self._account_at[np.array(streamed["nodeId"])])]


@contextmanager
def money_flow_network(
    graph: Graph, accounts: StoredAccounts, scales: Mapping[str, float], flows: str | None = None
) -> Iterator[Network]:
    """`scales` puts currencies on one scale, and is empty where there is only one.

    `flows` is a clause that binds `a`, `b` and `amount`, to project in place of the `NET_FLOW` edges.
    """
    from graphdatascience import GraphDataScience

    account_at, place = _order(graph, accounts), np.zeros(accounts.nodes.max() + 1, np.int64)
    place[accounts.nodes[account_at]] = np.arange(len(accounts))
    name = _PREFIX + secrets.token_hex(8)
    query = _PROJECT.format(flows=flows or (_ON_ONE_SCALE if scales else _ONE_CURRENCY))
    given = {"name": name, "accounts": len(accounts), "place": place.tolist(), "scales": dict(scales)}
    # One at a time, so that any other is one that a killed process left in Neo4j's heap.
    with leases.hold(graph, "projection"):
        graph.read(_DROP, prefix=_PREFIX)
        try:
            edges = graph.read(query, **given)[0]["edges"]
            with graph.plain_errors():
                gds = GraphDataScience(
                    graph.driver, database=graph.database, arrow=False, show_progress=False
                )
                yield Network(gds, gds.graph.get(name), edges, account_at)
        finally:
            with suppress(UplineError):  # a stopped server has dropped it already
                graph.read(_DROP, prefix=name)


def _order(graph: Graph, accounts: StoredAccounts) -> np.ndarray:
    """Shuffled, so that GDS's sample is fair and the same in any load order.

    Closeness searches from 64 nodes at a time, for as long as the furthest takes. So those that nobody pays
    go together at the end, where they cost almost nothing.
    """
    head, rest = np.split(np.random.default_rng(0).permutation(len(accounts)), [SAMPLED_FROM])
    if not len(rest):
        return head
    query = "MATCH (a:Account) WHERE COUNT { (a)<-[:NET_FLOW]-() } > 0 RETURN collect(id(a)) AS paid"
    is_paid = np.isin(accounts.nodes[rest], graph.read(query)[0]["paid"])
    return np.r_[head, rest[is_paid], rest[~is_paid]]
