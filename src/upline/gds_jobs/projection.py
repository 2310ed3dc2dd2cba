"""The money-flow network in GDS's memory: one edge for each pair, along its net flow."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from upline.errors import UplineError
from upline.graph import leases
from upline.graph.database import Graph
from upline.graph.ledger_reads import StoredAccounts

if TYPE_CHECKING:
    from graphdatascience import GraphDataScience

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
RETURN gds.graph.project(
  $name, source, target,
  {{relationshipType: type, relationshipProperties: properties}}, {{readConcurrency: 1}}
) AS made"""
_PREFIX = "upline-flows-"
_DROP = """CALL gds.graph.list() YIELD graphName AS name WHERE name STARTS WITH $prefix
CALL gds.graph.drop(name, false) YIELD graphName RETURN 1"""


class Network:
    """A projection with `PAYS` edges, and the same edges reversed as `PAID_BY`."""

    def __init__(self, gds: "GraphDataScience", projected: Any, account_at: np.ndarray) -> None:
        self.gds, self.projected, self._account_at = gds, projected, account_at

    def per_account(self, streamed: Any, column: str = "score") -> np.ndarray:
        """A column of a GDS stream result, in the order of the accounts."""
        return streamed[column].to_numpy()[np.argsort(self._account_at[streamed["nodeId"].to_numpy()])]


@contextmanager
def money_flow_network(
    graph: Graph, accounts: StoredAccounts, scales: Mapping[str, float], flows: str | None = None
) -> Iterator[Network]:
    """`scales` puts currencies on one scale, and is empty where there is only one.

    `flows` is a clause that binds `a`, `b` and `amount`, to project in place of the `NET_FLOW` edges.
    """
    from graphdatascience import GraphDataScience

    # GDS samples its first nodes most. Shuffled, they are a fair sample, and the same in any load order.
    account_at = np.random.default_rng(0).permutation(len(accounts))
    place = np.zeros(accounts.nodes.max() + 1, np.int64)
    place[accounts.nodes[account_at]] = np.arange(len(accounts))
    name = _PREFIX + secrets.token_hex(8)
    query = _PROJECT.format(flows=flows or (_ON_ONE_SCALE if scales else _ONE_CURRENCY))
    # One at a time, so that any other is one that a killed process left in Neo4j's heap.
    with leases.hold(graph, "projection"):
        graph.read(_DROP, prefix=_PREFIX)
        try:
            graph.read(query, name=name, accounts=len(accounts), place=place.tolist(), scales=dict(scales))
            with graph.plain_errors():
                gds = GraphDataScience(
                    graph.driver, database=graph.database, arrow=False, show_progress=False
                )
                yield Network(gds, gds.graph.get(name), account_at)
        finally:
            with suppress(UplineError):  # a stopped server has dropped it already
                graph.read(_DROP, prefix=name)
