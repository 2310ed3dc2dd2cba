"""Frames of postings leave out the columns that they have no use for, since a plain list needs few."""

from collections.abc import Iterable

import polars as pl


def optional(frame: pl.DataFrame, name: str, dtype: pl.DataType | type[pl.DataType]) -> pl.Expr:
    # Not a bare literal, which polars fails to spread over a large frame in a filter.
    return pl.col(name) if name in frame.columns else pl.repeat(None, pl.len(), dtype=dtype).alias(name)


def without_empty(frame: pl.DataFrame, keep: Iterable[str] = ()) -> pl.DataFrame:
    kept = set(keep)
    return frame.drop(c.name for c in frame if c.null_count() == len(c) and c.name not in kept)


def stacked(frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(frames, how="diagonal", rechunk=False)


def on_rows(frame: pl.DataFrame, chosen: pl.Expr | pl.Series, *values: pl.Expr) -> pl.DataFrame:
    """Work out costly `values` for the chosen rows only. They are null elsewhere."""
    mask = frame.with_columns(_chosen=chosen)["_chosen"].fill_null(False)
    return spread(frame.filter(mask).with_columns(*values).select(v.meta.output_name() for v in values), mask)


def spread(values: pl.DataFrame, mask: pl.Series) -> pl.DataFrame:
    """One row of `values` at each place where the mask is true, and nulls between."""
    if values.is_empty():
        return values.clear(len(mask))
    places = pl.select(pl.when(mask).then(mask.cum_sum().cast(pl.Int64) - 1)).to_series()
    return values.select(pl.all().gather(places))
