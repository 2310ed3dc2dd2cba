"""Gathers the rows that describe each transfer."""

import numpy as np
import polars as pl

from upline.loaders.matching.links import NONE, Links, Pool
from upline.loaders.matching.pairing import without
from upline.loaders.matching.sides import as_sides, match_cards, match_half_named, match_named

# The places from which a transfer can be seen, in the order of whose word counts.
VIEWS = ("paid", "received", "listed", "paid_by_card", "received_on_card")


def join_statements(live: pl.DataFrame, rows: pl.DataFrame, links: Links) -> pl.DataFrame:
    """A row for each transfer that a statement shows, with the id of each of its `VIEWS`, or null.

    `live` is what is left of `rows` without repeats and reversals.
    """
    listed = live["listed"]
    sides = as_sides(live.filter(~listed) if listed.any() else live, links.context)
    pool = Pool(sides.filter("outgoing"), sides.filter(~pl.col("outgoing")), links)
    match_named(pool)
    cards = _card_rows(sides, pool, links)
    match_half_named(pool, rows)
    pairs = pool.pairs
    joined = pl.concat(
        [
            pairs.select(paid="id", received="id_b"),
            pool.left.select(paid="id"),
            pool.right.select(received="id"),
        ],
        how="diagonal",
    )
    views = {
        "paid_by_card": _following(cards, joined["paid"]),
        "received_on_card": _following(cards, joined["received"]),
    }
    in_lists = _list_rows(joined, sides, as_sides(live.filter(listed), links.context), rows, links)
    return joined.with_columns(
        **views, listed=_following(in_lists, joined["paid"].fill_null(joined["received"]))
    )


def _card_rows(sides: pl.DataFrame, pool: Pool, links: Links) -> np.ndarray | None:
    """For each wallet's row, the bank's row for the same payment, which leaves the pool."""
    if not {"funding_card", "via_processor"} <= set(sides.columns):
        return None
    is_bank = pl.col("via_processor") & pl.col("funding_card").is_null()
    banks = pl.concat([side.filter(is_bank).select(sides.columns) for side in (pool.left, pool.right)])
    pairs = match_cards(sides.filter(pl.col("funding_card").is_not_null()), banks, links)
    pool.left, pool.right = without(pool.left, pairs["id_b"]), without(pool.right, pairs["id_b"])
    return _as_column(pairs, links)


def _list_rows(
    joined: pl.DataFrame, sides: pl.DataFrame, lists: pl.DataFrame, rows: pl.DataFrame, links: Links
) -> np.ndarray | None:
    """For the first statement row of each transfer, a list's row for it."""
    if lists.is_empty():
        return None
    payees = sides.select(received="id", named_payee="own")
    heads = joined.select("received", id=pl.coalesce("paid", "received")).join(sides, on="id")
    heads = heads.join(payees, on="received", how="left").with_columns(
        payee=pl.coalesce("named_payee", "payee"),
        vague_payee=pl.col("vague_payee") & pl.col("received").is_null(),
    )
    pool = Pool(heads.select(sides.columns), lists, links)
    match_named(pool)
    match_half_named(pool, rows)
    return _as_column(pool.pairs, links)


def _as_column(pairs: pl.DataFrame, links: Links) -> np.ndarray:
    column = links.new_column()
    column[pairs["id"].to_numpy()] = pairs["id_b"].to_numpy()
    return column


def _following(column: np.ndarray | None, ids: pl.Series) -> pl.Expr:
    if column is None:
        return pl.lit(None, pl.UInt32)
    return pl.lit(pl.Series(column).gather(ids).replace(NONE, None).cast(pl.UInt32))
