"""Postings as the case sees them: one id for each account, one clock, and one code for each currency."""

import polars as pl

from upline.loaders.cells.currencies import in_case
from upline.loaders.cells.text import per_value
from upline.loaders.cells.times import DAY
from upline.loaders.frames import on_rows, optional
from upline.loaders.matching.context import Context
from upline.loaders.parties import CASH, is_scoped

_NUMBER_IN_MEMO = r"\b[A-Z]{2}\d\d[A-Z\d]{10,30}\b|0x[0-9a-f]{40}|\d{6,}"


def resolved(postings: pl.DataFrame, context: Context) -> pl.DataFrame:
    """Adds `listed` and `instant`, and leaves no `currency` null."""
    currency = postings.with_columns(optional(postings, "currency", pl.Categorical))["currency"]
    postings = postings.with_columns(
        per_value(currency, lambda codes: in_case(codes, context.currency)).fill_null(context.currency or ""),
        listed=pl.lit(context.files["listed"]).gather(pl.col("file")),
        instant=context.instant(pl.col("time"), pl.col("zoned")),
    )
    if context.account_of:
        postings = postings.with_columns(
            per_value(postings[end], lambda numbers: numbers.replace(context.account_of))
            for end in ("own", "other")
        )
    return _named_by_memo(postings, context) if "memo" in postings.columns and context.seized else postings


def is_vague(other: pl.Expr) -> pl.Expr:
    """A party that may be an account, though the row doesn't say which."""
    return is_scoped(other) & (other != CASH)


def _named_by_memo(postings: pl.DataFrame, context: Context) -> pl.DataFrame:
    unnamed = postings.select(is_vague(pl.col("other")) & pl.col("memo").is_not_null()).to_series()
    if not unnamed.any():
        return postings
    numbers = pl.col("memo").str.extract_all(_NUMBER_IN_MEMO)
    accounts = numbers.list.eval(pl.element().replace_strict(context.seized, default=None).drop_nulls())
    others = accounts.list.set_difference(pl.concat_list(pl.col("own").cast(pl.String)))
    named = pl.when(others.list.len() == 1).then(others.list.first()).cast(pl.Categorical).alias("other")
    found = on_rows(postings.select("own", "memo"), unnamed, named)
    return postings.with_columns(other=pl.coalesce(found["other"], "other"))


def for_matching(rows: pl.DataFrame, context: Context) -> pl.DataFrame:
    """Adds the `local` clock, and an `order` among rows that doesn't depend on the order of loading."""
    place = pl.coalesce(optional(rows, "place", pl.Int32), "row")
    return rows.with_columns(
        local=context.local(pl.col("time"), pl.col("zoned")),
        order=pl.lit(context.files["rank"]).gather(pl.col("file")) * 2**32 + place,
    )


def with_borrowed_currencies(rows: pl.DataFrame) -> pl.DataFrame:
    """A row that names no currency takes that of a row nearby with the same parties and amount."""
    unknown = (rows["currency"] == "").alias("unknown")
    if not unknown.any() or unknown.all():
        return rows
    own, other = pl.col("own").to_physical(), pl.col("other").to_physical()
    keyed = rows.select(
        "id",
        "amount",
        "instant",
        "currency",
        unknown,
        low=pl.min_horizontal(own, other),
        high=pl.max_horizontal(own, other),
    ).sort("instant", pl.col("currency").cast(pl.String))
    borrowed = (
        keyed.filter("unknown")
        .drop("currency")
        .join_asof(
            keyed.filter(~pl.col("unknown")).select("low", "high", "amount", "instant", "currency"),
            on="instant",
            by=["low", "high", "amount"],
            strategy="nearest",
            tolerance=4 * DAY,
            check_sortedness=False,
        )
    )
    return rows.update(borrowed.select("id", "currency").drop_nulls(), on="id")
