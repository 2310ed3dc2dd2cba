"""Makes one transfer of the rows that describe it."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from upline.loaders.cells.spellings import Precision
from upline.loaders.frames import on_rows, without_empty
from upline.loaders.matching.context import Context
from upline.loaders.matching.joining import VIEWS
from upline.loaders.matching.links import NONE
from upline.loaders.matching.resolving import is_vague
from upline.loaders.parties import is_scoped

TRANSFERS: dict[str, pl.DataType] = {
    "source": pl.Categorical(),
    "target": pl.Categorical(),
    "amount": pl.Decimal(38, 9),
    "currency": pl.Categorical(),
    "timestamp": pl.Datetime("us", "UTC"),
    "file": pl.Int32(),
    "row": pl.Int32(),
}
DETAILS: dict[str, pl.DataType] = {
    "reference": pl.String(),
    "memo": pl.String(),
    "source_balance": pl.Float64(),
    "target_balance": pl.Float64(),
    "source_order": pl.Int64(),
    "target_order": pl.Int64(),
    "other_files": pl.List(pl.Int32),
    "other_rows": pl.List(pl.Int32),
}
_TEXTS = ("reference", "memo")
_TIMESTAMP = pl.col("instant").cast(TRANSFERS["timestamp"]).alias("timestamp")


def with_endpoints(rows: pl.DataFrame) -> pl.DataFrame:
    """`endpoint` is the other party's id: its number, or else its suffix after the own account's id."""
    scoped = rows.select(is_scoped(pl.col("other"))).to_series()
    if not scoped.any():
        return rows.with_columns(endpoint="other")
    ids = on_rows(
        rows.select("own", "other"),
        scoped,
        pl.format("{}{}", "own", "other").cast(pl.Categorical).alias("id"),
    )
    return rows.with_columns(endpoint=pl.coalesce(ids["id"], "other"))


def from_lists(rows: pl.DataFrame) -> pl.DataFrame:
    """Transfers that only lists show."""
    own, endpoint = pl.col("own"), pl.col("endpoint")
    ends = {"source": own, "target": endpoint}
    if not rows["outgoing"].all():
        ends = {
            "source": pl.when("outgoing").then(own).otherwise(endpoint),
            "target": pl.when("outgoing").then(endpoint).otherwise(own),
        }
    texts = [name for name in _TEXTS if name in rows.columns]
    return rows.with_columns(_TIMESTAMP, **ends).select("id", *TRANSFERS, *texts)


def from_statements(joined: pl.DataFrame, live: pl.DataFrame, size: int) -> pl.DataFrame:
    """`id` is the row that the transfer is cited by: the first of its views that has a time of day."""
    position = np.zeros(size, np.uint32)
    position[live["id"].to_numpy()] = np.arange(len(live))
    at = without_empty(joined).select(
        pl.lit(pl.Series(position)).gather(pl.col(v)).alias(v) for v in VIEWS if joined[v].count()
    )

    def seen(column: str, views: Iterable[str]) -> list[pl.Expr]:
        shown = live.get_column(column, default=None)
        return [] if shown is None else [pl.lit(shown).gather(pl.col(v)) for v in views if v in at.columns]

    def end(view: str, card: str, opposite: str) -> dict[str, list[pl.Expr]]:
        role = "source" if view == "paid" else "target"
        in_list = [pl.lit(_named_end(live, role)).gather(pl.col("listed"))] if "listed" in at.columns else []
        holder = pl.coalesce(*(v for v in (card, view) if v in at.columns), pl.lit(None, pl.UInt32))
        of_holder = {
            name: [pl.lit(live[name]).gather(holder)] for name in ("balance", "place") if name in live.columns
        }
        return {
            role: [*seen("own", [card, view]), *in_list, *seen("endpoint", [opposite])],
            f"{role}_balance": of_holder.get("balance", []),
            f"{role}_order": [place.cast(pl.Int64) for place in of_holder.get("place", [])],
        }

    timed = [
        pl.when(p < Precision.DAY.value).then(v)
        for p, v in zip(seen("precision", VIEWS), at.columns, strict=True)
    ]
    cited = at.select(pl.coalesce(*timed, *at.columns)).to_series()
    columns = end("paid", "paid_by_card", "received") | end("received", "received_on_card", "paid")
    columns |= {name: seen(name, VIEWS) for name in _TEXTS}
    found = at.select(pl.coalesce(choices).alias(name) for name, choices in columns.items() if choices)
    return live.select("id", "amount", "currency", _TIMESTAMP, "file", "row")[cited].hstack(found)


def _named_end(live: pl.DataFrame, role: str) -> pl.Series:
    is_own = pl.col("outgoing") if role == "source" else ~pl.col("outgoing")
    return live.select(
        pl.when(is_own).then("own").when(~is_vague(pl.col("other"))).then("endpoint")
    ).to_series()


def with_other_rows(
    transfers: pl.DataFrame, rows: pl.DataFrame, cited: np.ndarray, context: Context
) -> pl.DataFrame:
    """List each transfer's further rows. `cited` is, for a row that is one, the id of its transfer."""
    import pyarrow as pa

    further = np.flatnonzero(cited != NONE)
    position = np.zeros(len(rows), np.int64)
    position[transfers["id"].to_numpy()] = np.arange(len(transfers))
    owner, places = position[cited[further]], rows.select("file", "row")[further]
    rank = context.files["rank"].to_numpy()[places["file"].to_numpy()]
    counts = np.bincount(owner, minlength=len(transfers))
    order = np.argsort(owner) if counts.max() == 1 else np.lexsort((places["row"].to_numpy(), rank, owner))
    offsets = pa.array(np.r_[0, np.cumsum(counts)])

    def lists(column: str) -> pl.Series:
        values = pa.array(places[column].to_numpy()[order])
        return pl.Series(
            f"other_{column}s", pa.LargeListArray.from_arrays(offsets, values, mask=pa.array(counts == 0))
        )

    return transfers.with_columns(lists("file"), lists("row"))
