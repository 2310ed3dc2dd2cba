"""What the files and people say of each account."""

import polars as pl

from upline.loaders.matching.context import Context
from upline.loaders.parties import CASH, DETAILS, MASKED


def describe(ids: pl.Series, endpoints: pl.DataFrame, context: Context) -> pl.DataFrame:
    """The properties of these accounts' nodes. `endpoints` has the suffixes of those with no number."""
    accounts = ids.unique().cast(pl.String).sort().to_frame("id")
    suffix = pl.col("suffix")
    marks = {context.account_of.get(number, number): marked for number, marked in context.marks.items()}
    marked = (
        pl.col("id").replace_strict(marks, default=None, return_dtype=pl.Boolean) if marks else pl.lit(None)
    )
    kind = (
        pl.when(suffix == CASH)
        .then(pl.lit("cash"))
        .when(pl.coalesce(marked, pl.col("intermediary") & pl.col("held").is_null()))
        .then(pl.lit("intermediary"))
        .when(suffix.str.starts_with(MASKED))
        .then(pl.lit("masked"))
        .when(suffix.is_not_null())
        .then(pl.lit("unnamed"))
        .otherwise(pl.lit("account"))
    )
    aliases = pl.DataFrame(
        list(context.aliases.items()), {"id": pl.String, "aliases": pl.List(pl.String)}, orient="row"
    )
    for facts in (endpoints.unique("id"), _said(accounts["id"], context), _periods(context), aliases):
        accounts = accounts.join(facts, on="id", how="left", maintain_order="left")
    return accounts.select(
        "id",
        kind.alias("kind"),
        pl.coalesce("name", suffix.str.extract(r"^:(?:masked:[^:]*|unnamed):(.+)")),
        *DETAILS[1:],
        "aliases",
        pl.col("held").fill_null(False).alias("has_statement"),
        "statement_from",
        "statement_to",
    )


def _said(ids: pl.Series, context: Context) -> pl.DataFrame:
    """An account's own statement is believed first, and then what most files say."""
    parties = context.parties.with_columns(
        pl.col("id").replace(context.account_of), own=pl.col("zoned").is_not_null()
    )
    parties = parties.filter(pl.col("id").is_in(ids.implode()))
    said = parties.group_by("id").agg(pl.col("intermediary").any())
    for detail in DETAILS:
        votes = parties.drop_nulls(detail).group_by("id", detail).agg(pl.col("own").any(), pl.len())
        best = votes.sort("own", "len", detail, descending=[True, True, False]).unique("id", keep="first")
        said = said.join(best.select("id", detail), on="id", how="left")
    return said


def _periods(context: Context) -> pl.DataFrame:
    return context.periods.group_by(id="account").agg(
        held=pl.lit(True),
        statement_from=pl.col("first").min().cast(pl.Datetime("us")).dt.date(),
        statement_to=pl.col("last").max().cast(pl.Datetime("us")).dt.date(),
    )
