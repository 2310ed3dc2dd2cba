"""How much each payer paid each payee, exactly."""

from collections.abc import Iterable
from itertools import pairwise

import polars as pl

from upline.ledger.money import BASE, PLACES, to_places

PAIR = ["source", "target", "currency"]
PLACE_COLUMNS = [f"place{place}" for place in range(PLACES)]
BATCH = 2_000_000


def pair_totals(added: pl.DataFrame, removed: pl.DataFrame | None = None) -> pl.DataFrame:
    """The columns PAIR, `transfers` and PLACE_COLUMNS, of which only the last place may be negative."""
    parts = [*_signed(added, 1), *(() if removed is None else _signed(removed, -1))]
    sums = pl.concat(parts).group_by(PAIR).sum().filter(pl.any_horizontal(pl.exclude(PAIR) != 0))
    for lower, higher in pairwise(PLACE_COLUMNS):
        sums = sums.with_columns(pl.col(lower) % BASE, pl.col(higher) + pl.col(lower) // BASE)
    return sums.sort(PAIR)


def _signed(transfers: pl.DataFrame, sign: int) -> Iterable[pl.DataFrame]:
    columns = pl.lit(1, pl.Int64).alias("transfers"), *to_places(pl.col("amount"))
    for start in range(0, max(len(transfers), 1), BATCH):
        batch = transfers.slice(start, BATCH).with_columns(columns)
        yield batch.group_by(PAIR).agg(pl.col("transfers", *PLACE_COLUMNS).sum() * sign)
