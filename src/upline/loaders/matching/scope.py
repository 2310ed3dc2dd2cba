"""Finds the postings that a change can affect, so that a small load into a large case stays small.

Every rule joins only rows of one amount. Most also need the same two accounts and nearby times. So the
postings fall into cells that no rule reaches across, and a cell can be reconciled on its own.
"""

from collections.abc import Collection, Sequence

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


def affected(
    parts: Sequence[pl.LazyFrame], files: Collection[int], before: Context, after: Context
) -> pl.DataFrame:
    """All postings of the cells that `files`, or the difference between the contexts, touch."""
    if (before.timezone, before.currency) != (after.timezone, after.currency):
        return stacked(pl.collect_all(parts))
    renamed = _changed(before.account_of, after.account_of)
    numbers = _changed(before.seized, after.seized)
    outlines = stacked(pl.collect_all(_outline(part, at, numbers) for at, part in enumerate(parts)))
    family = one_name_each({*before.cards, *after.cards})
    seed = pl.col("file").is_in(list(files)) | pl.col("mentions") | _between(renamed) | _ruled(before, after)
    outlines = outlines.with_columns(seed=seed)
    if family:
        outlines = outlines.with_columns(
            per_value(outlines[end], lambda n: n.replace(family)) for end in ("own", "other")
        )
    outlines = outlines.with_columns(seed=pl.col("seed") | _newly_covered(before, after, family))
    wanted = _in_seeded_cells(
        outlines.filter(pl.col("amount").is_in(pl.col("amount").filter("seed").implode()))
    )
    places = wanted.sort("position").partition_by("part", as_dict=True)
    found = [
        parts[at].select(pl.all().gather(of_part["position"])) for (at,), of_part in sorted(places.items())
    ]
    return without_empty(stacked([pl.DataFrame(schema=REQUIRED), *pl.collect_all(found)]), keep=REQUIRED)


def _changed(before: dict[str, str], after: dict[str, str]) -> set[str]:
    return {number for pair in before.items() ^ after.items() for number in pair}


def _outline(part: pl.LazyFrame, at: int, numbers: set[str]) -> pl.LazyFrame:
    columns = part.collect_schema().names()
    vague = is_vague(pl.col("other")).fill_null(False)
    marks = [pl.col(name).is_not_null() for name in _LOOSE if name in columns]
    in_memo = vague & mentions(pl.col("memo"), numbers) if numbers and "memo" in columns else pl.lit(False)
    return part.with_row_index("position").select(
        "position", "file", "row", "own", "other", "time",
        # Equal amounts give equal floats, and a few more that happen to are harmless.
        pl.col("amount").cast(pl.Float64).fill_null(-1.0),
        part=pl.lit(at, pl.Int32),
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


def _newly_covered(before: Context, after: Context, family: dict[str, str]) -> pl.Expr:
    """A statement's period bears on late matches with any of its account's rows."""
    periods = pl.concat([before.periods, after.periods]).filter(pl.struct(pl.all()).is_unique())
    spans = periods.group_by(pl.col("account").replace(family).cast(pl.Categorical).to_physical()).agg(
        pl.col("first").min() - REACH, pl.col("last").max() + REACH
    )
    if spans.is_empty():
        return pl.lit(False)
    own = pl.col("own").to_physical()
    first, last = (
        own.replace_strict(spans["account"], spans[end], default=None) for end in ("first", "last")
    )
    return pl.col("time").dt.epoch("us").is_between(first, last).fill_null(False)


def _in_seeded_cells(rows: pl.DataFrame) -> pl.DataFrame:
    own, other = (pl.col(end).to_physical().fill_null(0).cast(pl.Int64) for end in ("own", "other"))
    pair = pl.min_horizontal(own, other) * 2**32 + pl.max_horizontal(own, other)
    if rows["loose"].any():
        # Around an account with a loose row, all rows of that amount are one cell.
        keys = [pl.struct(party=end, amount="amount").hash() for end in (own, other)]
        opened = keys[0].filter("loose").implode()
        pair = pl.when(keys[0].is_in(opened) | keys[1].is_in(opened)).then(-1).otherwise(pair)
    rows = rows.with_columns(cell=pl.struct(pair=pair, amount="amount").hash())
    rows = rows.filter(pl.col("cell").is_in(pl.col("cell").filter("seed").implode())).sort("cell", "time")
    # A reversal may come long after its original.
    far = (pl.col("time").dt.epoch("us").diff() > REACH) & ~pl.col("reverses").any().over("cell")
    run = ((pl.col("cell") != pl.col("cell").shift()) | far).fill_null(True).cum_sum()
    return rows.with_columns(run=run).filter(pl.col("seed").any().over("run")).select("part", "position")
