"""A ledger's transfers with their exact amounts, for sums over time that Cypher would take seconds for."""

import numpy as np
import polars as pl

from upline.graph.database import Graph, Row
from upline.graph.ledger_reads import Columns
from upline.ledger.arrays import Ledger
from upline.ledger.money import BASE, PLACES, to_decimal

PLACE_NAMES = [f"place{place}" for place in range(PLACES)]
PLACE_CYPHER = [f"coalesce(t.exact[{place}], 0)" for place in range(PLACES)]  # leading zeros aren't stored
# A smaller amount's float gives all nine decimals, and reading its `exact` is slow.
_LARGE = 1_000_000
_HALVES = {"lower_places": (_LARGE, PLACE_CYPHER[:2]), "upper_places": (BASE, PLACE_CYPHER[2:])}


def large_amounts(graph: Graph) -> Columns:
    """The details to read with a ledger, for the digits that its floats may lack."""
    largest = graph.read("MATCH ()-[p:PAID]->() RETURN max(p.amount) AS amount")[0]["amount"] or 0
    return {
        name: (f"CASE WHEN t.amount < {least} THEN 0 ELSE {low} + {high} * {BASE} END", np.int64)
        for name, (least, (low, high)) in _HALVES.items()
        if largest >= least - 1  # a sum's float may be rounded down
    }


def exact_transfers(ledger: Ledger, rows: slice = slice(None)) -> pl.LazyFrame:
    """Source, target, currency (all as positions), time and places, of a ledger with its `large_amounts`."""
    columns = {name: getattr(ledger, name) for name in ("source", "target", "currency", "time", "amount")}
    columns |= {name: ledger.details[name] for name in _HALVES if name in ledger.details}
    lower, upper = (pl.col(name) if name in columns else pl.lit(0, pl.Int64) for name in _HALVES)
    small = pl.when(pl.col("amount") < _LARGE).then("amount").otherwise(0.0)
    lower += (small * BASE).round().cast(pl.Int64)
    places = (part for pair in (lower, upper) for part in (pair % BASE, pair // BASE))
    return pl.LazyFrame({name: column[rows] for name, column in columns.items()}).select(
        "source", "target", "currency", "time", **dict(zip(PLACE_NAMES, places, strict=True))
    )


def summed(transfers: pl.LazyFrame, *keys: str | pl.Expr) -> pl.DataFrame:
    sums = transfers.group_by(*keys).agg(pl.sum(*PLACE_NAMES), transfers=pl.len().cast(pl.Int64))
    return sums.collect(engine="streaming")


def named(sums: pl.DataFrame, ledger: Ledger, *ends: str) -> pl.DataFrame:
    """With ids and currency codes in place of positions."""
    names = dict.fromkeys(ends, ledger.accounts.ids) | {"currency": pl.Series(ledger.currencies)}
    return sums.with_columns(**{column: values.gather(sums[column]) for column, values in names.items()})


def as_rows(sums: pl.DataFrame) -> list[Row]:
    """With `amount` in place of the places."""
    rows = sums.select(pl.exclude(*PLACE_NAMES), amount=pl.concat_list(*PLACE_NAMES)).to_dicts()
    return [row | {"amount": to_decimal(row["amount"])} for row in rows]
