"""Brings `PAID` and `NET_FLOW` up to date from the transfers that came and went, without reading the others.

Whole numbers don't drift, so the result is that of `net_flow.derive_between`. Unlike that, this must not be
run twice, and so a rollback derives afresh.
"""

import polars as pl

from upline.gds_jobs import net_flow
from upline.graph import exact
from upline.graph.database import Graph
from upline.ledger.money import PLACES
from upline.ledger.pair_totals import pair_totals

_ADJUST = f"""OPTIONAL MATCH (a)-[old:PAID {{currency: pair[2]}}]->(b)
WITH a, b, old, pair[2] AS currency, coalesce(old.transfers, 0) + pair[3] AS transfers,
  [{", ".join(f"coalesce(old.exact[{place}], 0) + pair[{4 + place}]" for place in range(PLACES))}] AS sums
WITH a, b, old, currency, transfers, {exact.carried("sums")} AS total
WITH a, b, old, transfers,
  {{exact: total, currency: currency, amount: {exact.as_float("total")}, transfers: transfers}} AS paid
SET old = paid
FOREACH (_ IN CASE WHEN old IS NULL THEN [1] END | CREATE (a)-[new:PAID]->(b) SET new = paid)
FOREACH (_ IN CASE WHEN transfers = 0 THEN [1] END | DELETE old)"""


def adjust(graph: Graph, removed: pl.DataFrame, added: pl.DataFrame) -> None:
    changes = pair_totals(added, removed).rows()
    net_flow.for_pairs(graph, changes, _ADJUST)
    net_flow.net_between(graph, (change[:2] for change in changes))
