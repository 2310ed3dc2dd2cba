"""Sums transfers into `PAID` edges, and those into `NET_FLOW` edges, exactly and in Cypher."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from upline import settings
from upline.graph import exact
from upline.graph.database import Graph
from upline.progress import stage

TRANSFERS_A_BATCH = 200_000
ACCOUNTS_A_BATCH = 10_000
PAIRS_A_BATCH = 5_000

# Each of these follows a clause that binds the payer `a`, and perhaps the payee `b`.
_FORGET = "MATCH (a)-[old:PAID|NET_FLOW]->(b) DELETE old"
_PAID = f"""MATCH (a)-[t:TRANSFER]->(b) WITH a, b, t.currency AS currency, t.exact AS exact
WITH a, b, currency, count(*) AS transfers, {exact.summed("exact")} AS sums
WITH a, b, currency, transfers, {exact.carried("sums")} AS total
CREATE (a)-[:PAID {{
  exact: total, currency: currency, amount: {exact.as_float("total")}, transfers: transfers
}}]->(b)"""
# Most pairs pay one way only, and need no arithmetic.
_NET_FLOW = f"""MATCH (a)-[paid:PAID]->(b) WHERE a <> b
OPTIONAL MATCH (b)-[repaid:PAID]->(a) WHERE repaid.currency = paid.currency
WITH a, b, paid, paid.exact AS forth, repaid.exact AS back
WHERE {exact.sortable("forth")} > CASE WHEN back IS NULL THEN {exact.ZERO} ELSE {exact.sortable("back")} END
WITH a, b, paid, back, CASE WHEN back IS NULL THEN forth
  ELSE [sums IN [{exact.difference("forth", "back")}] | {exact.carried("sums")}][0] END AS net
CREATE (a)-[:NET_FLOW {{
  exact: net, currency: paid.currency,
  amount: CASE WHEN back IS NULL THEN paid.amount ELSE {exact.as_float("net")} END
}}]->(b)"""
_PAYERS = "MATCH (a) WHERE id(a) IN $batch"


def derive_all(graph: Graph) -> None:
    """For every pair. Hold the evidence lease, inside a load."""
    stale = bool(graph.read("MATCH ()-[:PAID]->() RETURN 1 LIMIT 1"))
    steps = (_FORGET, _PAID, _NET_FLOW) if stale else (_PAID, _NET_FLOW)
    _run(graph, _PAYERS, steps, _payer_batches(graph, "TRANSFER", TRANSFERS_A_BATCH))


def net_all(graph: Graph) -> None:
    """The same, where the `PAID` edges are right and there is no `NET_FLOW` edge yet."""
    _run(graph, _PAYERS, (_NET_FLOW,), _payer_batches(graph, "PAID", 4 * PAIRS_A_BATCH))


def derive_between(graph: Graph, pairs: Iterable[tuple[str, str]]) -> None:
    """For these pairs of account ids, in both directions."""
    for_pairs(graph, _both_ways(pairs), _FORGET, _PAID, _NET_FLOW)


def net_between(graph: Graph, pairs: Iterable[tuple[str, str]]) -> None:
    """The same, where the `PAID` edges are already right."""
    for_pairs(graph, _both_ways(pairs), "MATCH (a)-[old:NET_FLOW]->(b) DELETE old", _NET_FLOW)


def for_pairs(graph: Graph, pairs: list[tuple], *steps: str) -> None:
    """Run each step with `pair` bound to each row, and `a` and `b` to the accounts that it starts with."""
    # The LIMIT stops the planner from walking all of a hub's edges to find one payee.
    ends = """UNWIND $batch AS pair CALL (pair) {
      MATCH (a:Account {id: pair[0]}) MATCH (b:Account {id: pair[1]}) RETURN a, b LIMIT 1 }"""
    _run(graph, ends, steps, [pairs[i : i + PAIRS_A_BATCH] for i in range(0, len(pairs), PAIRS_A_BATCH)])


def _both_ways(pairs: Iterable[tuple[str, str]]) -> list[tuple]:
    return sorted({pair for a, b in pairs for pair in ((a, b), (b, a))})


def _run(graph: Graph, scope: str, steps: tuple[str, ...], batches: list[Any]) -> None:
    with (
        stage("Deriving net flows", len(steps) * len(batches)) as advance,
        ThreadPoolExecutor(settings.database_threads()) as threads,
    ):
        for query in (f"{scope} {step}" for step in steps):
            # The first goes alone, or every thread would plan the query.
            for some in batches[:1], batches[1:]:
                for _ in threads.map(partial(_write, graph, query), some):
                    advance(1)


def _write(graph: Graph, query: str, batch: Any) -> None:
    graph.write(query, batch=batch)


def _payer_batches(graph: Graph, edge: str, edges_a_batch: int) -> list[list[int]]:
    found = graph.read(
        f"""MATCH (a:Account) WITH a, COUNT {{ (a)-[:{edge}]->() }} AS edges WHERE edges > 0
        RETURN collect(id(a)) AS nodes, collect(edges) AS edges"""
    )[0]
    batches, edges = [list[int]()], 0
    for node, own in zip(found["nodes"], found["edges"], strict=True):
        if edges >= edges_a_batch or len(batches[-1]) >= ACCOUNTS_A_BATCH:
            batches.append([])
            edges = 0
        batches[-1].append(node)
        edges += own
    return batches
