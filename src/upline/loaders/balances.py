"""A statement's true order, and the breaks in its running balance."""

from collections import Counter, defaultdict

import polars as pl

from upline.loaders.frames import optional, spread

_TOLERANCE = 1e-4
_ACCOUNT = ["file", "own", "currency"]


def order_and_check(postings: pl.DataFrame) -> pl.DataFrame:
    """Add `place`, the order among an account's rows of one time, and `gap`, a break in the balance."""
    booked = postings.select(
        (optional(postings, "verdict", pl.Categorical).is_null() | (pl.col("amount") == 0)).fill_null(False)
        & pl.col("time").is_not_null()
    ).to_series()
    chain = _in_order(_chain(postings).filter(booked).with_row_index("at"))
    chain = _with_gaps(chain)
    broken = chain.filter(pl.col("gap").is_not_null() & ~pl.col("new_moment"))["moment"].unique()
    if not broken.is_empty():
        chain = _with_gaps(_follow_balances(chain, broken))
    position = pl.int_range(pl.len(), dtype=pl.Int32)
    tied = ~pl.col("new_moment") | ~pl.col("new_moment").shift(-1, fill_value=True)
    place = pl.when(tied).then(position - pl.when("new_moment").then(position).forward_fill())
    found = chain.select("at", "gap", place=place)
    return postings.with_columns(
        spread((found if found["at"].is_sorted() else found.sort("at")).drop("at"), booked)
    )


def _chain(postings: pl.DataFrame) -> pl.DataFrame:
    amount = pl.col("amount").cast(pl.Float64)
    return postings.with_columns(
        optional(postings, "balance", pl.Float64),
        change=pl.when("outgoing").then(-amount).otherwise(amount),
        currency=optional(postings, "currency", pl.Categorical).to_physical().fill_null(0),
        own=pl.col("own").to_physical(),
        # Paid straight from a card, a wallet's row may leave its balance alone.
        by_card=optional(postings, "funding_card", pl.Categorical).is_not_null(),
    ).select(*_ACCOUNT, "row", "time", "balance", "change", "by_card")


def _starts(*columns: str) -> pl.Expr:
    return pl.any_horizontal(pl.col(name).ne_missing(pl.col(name).shift()) for name in columns)


def _in_order(chain: pl.DataFrame) -> pl.DataFrame:
    """By time, and within one time by row: upwards where the file puts its newest rows first."""
    time = pl.col("time")
    disorder = ~_starts("file") & (_starts("own", "currency") | (time < time.shift()))
    if chain.select(disorder.any()).item():
        newest_first = (time.first() > time.last()).over(_ACCOUNT)
        chain = chain.sort(*_ACCOUNT, "time", pl.when(newest_first).then(-pl.col("row")).otherwise("row"))
    chain = chain.with_columns(account=_starts(*_ACCOUNT).cum_sum(), new_moment=_starts(*_ACCOUNT, "time"))
    return chain.with_columns(moment=pl.col("new_moment").cum_sum())


def _with_gaps(chain: pl.DataFrame) -> pl.DataFrame:
    """Rows without a balance are carried to the next row that has one."""
    balance, change = pl.col("balance"), pl.col("change")
    if chain["by_card"].any():
        change = pl.when(pl.col("by_card") & (balance == balance.shift())).then(0.0).otherwise(change)
    if chain["balance"].has_nulls():
        opening = balance - change.cum_sum()
        gap = (opening - opening.forward_fill().shift()).over("account")
    else:
        gap = pl.when(~_starts("account")).then(balance - balance.shift() - change)
    return chain.with_columns(gap=pl.when(gap.abs() > _TOLERANCE + balance.abs() * 1e-13).then(gap.round(6)))


def _follow_balances(chain: pl.DataFrame, moments: pl.Series) -> pl.DataFrame:
    """Order the rows of each of these moments so that their balances follow on, if they can."""
    balance = pl.col("balance")
    ties = (
        chain.with_row_index("position")
        .with_columns(before=(balance - pl.col("change")).round(4), after=balance.round(4))
        .with_columns(previous=pl.col("after").shift())
        .filter(pl.col("moment").is_in(moments.implode()))
        .group_by("moment")
        .agg("before", "after", pl.col("position", "previous").first())
    )
    order = list(range(len(chain)))
    for _, before, after, first, previous in ties.rows():
        if trail := _trail(before, after, previous):
            order[first : first + len(trail)] = [first + step for step in trail]
    return chain.with_columns(pl.exclude("new_moment").gather(order))


def _trail(before: list[float], after: list[float], previous: float | None) -> list[int] | None:
    """Each row leads from one balance to another. Find a walk that takes every row once."""
    starts = Counter(before) - Counter(after)
    if None in after or starts.total() > 1:
        return None
    leaving = defaultdict(list)
    for step in reversed(range(len(before))):
        leaving[before[step]].append(step)
    start = next(iter(starts), previous if previous is not None and previous in leaving else before[0])
    path, trail = [(start, -1)], []
    while path:
        if leaving[path[-1][0]]:
            step = leaving[path[-1][0]].pop()
            path.append((after[step], step))
        else:
            trail.append(path.pop()[1])
    return trail[-2::-1] if len(trail) == len(before) + 1 else None
