"""Finds the postings that a change can affect, so that a small load into a large case stays small.

Every rule joins only rows of one amount. Most also need the same two accounts and nearby times. So the
postings fall into cells that no rule reaches across, and a cell can be reconciled on its own.
"""

from collections.abc import Collection, Sequence

import numpy as np
import polars as pl

from upline.loaders.cells.text import mentions, per_value
from upline.loaders.cells.times import DAY
from upline.loaders.frames import stacked, without_empty
from upline.loaders.matching.context import Context, one_name_each
from upline.loaders.matching.resolving import is_vague
from upline.loaders.postings import REQUIRED

# Beyond the three days of late posting, with room for whole days and for time zones.
REACH = 5 * DAY
# Rows with one of these can be matched with rows between other accounts.
_LOOSE = ("reversal", "funding_card", "via_processor", "anonymous")
_ODD, _TABLE_BITS = np.uint64(0x9E3779B97F4A7C15), 22


def affected(
    parts: Sequence[pl.LazyFrame], files: Collection[int], before: Context, after: Context
) -> pl.DataFrame:
    """All postings of the cells that `files`, or the difference between the contexts, touch."""
    if (before.timezone, before.currency) != (after.timezone, after.currency):
        return stacked(pl.collect_all(parts))
    numbers = _changed(before.seized, after.seized)
    outlines = pl.collect_all(_outline(part, numbers) for part in parts)
    rows = stacked(outline.with_columns(part=pl.lit(at, pl.Int32)) for at, outline in enumerate(outlines))
    renamed = _between(_changed(before.account_of, after.account_of))
    rows = rows.with_columns(
        seed=pl.col("file").is_in(list(files)) | pl.col("mentions") | renamed | _ruled(before, after)
    )
    if family := one_name_each({*before.cards, *after.cards}):
        rows = rows.with_columns(
            per_value(rows[end], lambda n: n.replace(family)) for end in ("own", "other")
        )
    rows = rows.with_columns(
        pl.col("own", "other").to_physical().fill_null(0), pl.col("time").dt.epoch("us").fill_null(0)
    )
    rows = rows.with_columns(seed=pl.col("seed") | _newly_covered(rows, before, after, family))
    wanted = _in_seeded_runs(rows).partition_by("part", as_dict=True)
    found = [
        parts[at].with_row_index("position").filter(pl.col("position").is_in(of_part["position"].implode()))
        for (at,), of_part in sorted(wanted.items())
    ]
    postings = stacked(
        [pl.DataFrame(schema=REQUIRED), *pl.collect_all(part.drop("position") for part in found)]
    )
    return without_empty(postings, keep=REQUIRED).rechunk()


def _changed(before: dict[str, str], after: dict[str, str]) -> set[str]:
    return {number for pair in before.items() ^ after.items() for number in pair}


def _outline(part: pl.LazyFrame, numbers: set[str]) -> pl.LazyFrame:
    columns = part.collect_schema().names()
    vague = is_vague(pl.col("other")).fill_null(False)
    marks = [pl.col(name).is_not_null() for name in _LOOSE if name in columns]
    in_memo = vague & mentions(pl.col("memo"), numbers) if numbers and "memo" in columns else pl.lit(False)
    return part.with_row_index("position").select(
        "position", "file", "row", "own", "other", "time",
        # Equal amounts give equal numbers, and a few more that happen to are harmless.
        pl.col("amount").to_physical().cast(pl.UInt64, wrap_numerical=True).fill_null(0),
        loose=pl.any_horizontal(vague, *marks),
        reverses=marks[0] if "reversal" in columns else pl.lit(False),
        mentions=in_memo,
    )  # fmt: skip


def _between(numbers: set[str]) -> pl.Expr:
    if not numbers:
        return pl.lit(False)
    return pl.any_horizontal(pl.col(end).is_in(list(numbers)) for end in ("own", "other")).fill_null(False)


def _ruled(before: Context, after: Context) -> pl.Expr:
    changed = set(before.ruled_rows.rows()) ^ set(after.ruled_rows.rows())
    places = [
        file * 2**32 + row
        for *_, f, r, other_f, other_r in changed
        for file, row in ((f, r), (other_f, other_r))
    ]
    return (pl.col("file").cast(pl.Int64) * 2**32 + pl.col("row")).is_in(places) if places else pl.lit(False)


def _newly_covered(rows: pl.DataFrame, before: Context, after: Context, family: dict[str, str]) -> pl.Series:
    """A statement's period bears on late matches with any of its account's rows."""
    periods = pl.concat([before.periods, after.periods]).unique(keep="none")
    accounts = periods["account"].replace(family).cast(pl.Categorical)
    own, time, codes = rows["own"].to_numpy(), rows["time"].to_numpy(), accounts.to_physical().to_numpy()
    size = int(max(own.max(initial=0), codes.max(initial=0))) + 1
    first, last = np.full(size, np.iinfo(np.int64).max), np.full(size, np.iinfo(np.int64).min)
    np.minimum.at(first, codes, periods["first"].to_numpy() - REACH)
    np.maximum.at(last, codes, periods["last"].to_numpy() + REACH)
    return pl.Series((time >= first[own]) & (time <= last[own]))


def _in_seeded_runs(rows: pl.DataFrame) -> pl.DataFrame:
    """A cell is cut into runs wherever its rows lie too far apart in time for any rule."""
    cells, seeds = _cells(rows), rows["seed"].to_numpy()
    near = _among(cells, cells[seeds])
    rows = rows.select("part", "position", "time", "seed", "reverses").filter(near)
    rows = rows.with_columns(cell=pl.Series(cells[near])).sort("cell", "time")
    cell = pl.col("cell")
    # A reversal may come long after its original.
    far = (pl.col("time").diff() > REACH) & ~cell.is_in(cell.filter("reverses").implode())
    rows = rows.with_columns(run=((cell != cell.shift()) | far).fill_null(True).cum_sum())
    return rows.filter(pl.col("run").is_in(pl.col("run").filter("seed").implode()))


def _cells(rows: pl.DataFrame) -> np.ndarray:
    """A hash of each row's amount and its two accounts, either way round."""
    amount, loose = rows["amount"].to_numpy(), rows["loose"].to_numpy()
    own, other = rows["own"].to_numpy(), rows["other"].to_numpy()
    pair = np.minimum(own, other).astype(np.uint64) << np.uint64(32) | np.maximum(own, other)
    if loose.any():
        # Around an account with a loose row, all rows of that amount are one cell.
        opened = _mixed(own[loose], amount[loose])
        pair[_among(_mixed(own, amount), opened) | _among(_mixed(other, amount), opened)] = 0
    return _mixed(pair, amount)


def _mixed(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return (one * _ODD + other) * _ODD


def _among(hashes: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """A table of the top bits rules out most hashes cheaply."""
    shift = np.uint64(64 - _TABLE_BITS)
    table = np.zeros(2**_TABLE_BITS, bool)
    table[wanted >> shift] = True
    found = table[(hashes >> shift).view(np.int64)]
    found[found] = pl.Series(hashes[found]).is_in(pl.Series(wanted).implode()).to_numpy()
    return found
