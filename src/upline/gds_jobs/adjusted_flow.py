"""Brings `PAID` and `NET_FLOW` up to date from the transfers that came and went, without reading the others.

Whole numbers don't drift, so the result is that of `net_flow.derive_between`. Unlike that, this must not be
run twice, and so a rollback derives afresh.
"""

from itertools import pairwise

import polars as pl

from upline.gds_jobs import net_flow
from upline.graph import exact
from upline.graph.database import Graph
from upline.ledger.money import BASE, PLACES, to_places

_PAIR = ["source", "target", "currency"]
_PLACES = [f"place{place}" for place in range(PLACES)]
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
    changes = _changes(removed, added)
    net_flow.for_pairs(graph, changes, _ADJUST)
    net_flow.net_between(graph, (change[:2] for change in changes))


def _changes(removed: pl.DataFrame, added: pl.DataFrame) -> list[tuple]:
    """(source, target, currency, transfers, *places), in which only the last place may be negative."""
    signed = [
        frame.select(
            *_PAIR, pl.lit(sign).alias("count"), *(place * sign for place in to_places(pl.col("amount")))
        )
        for frame, sign in ((removed, -1), (added, 1))
    ]
    sums = pl.concat(signed).group_by(_PAIR).sum().filter(pl.any_horizontal(pl.exclude(_PAIR) != 0))
    for lower, higher in pairwise(_PLACES):
        sums = sums.with_columns(pl.col(lower) % BASE, pl.col(higher) + pl.col(lower) // BASE)
    return sums.sort(_PAIR).rows()
