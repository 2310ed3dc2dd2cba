"""Cells to typed rows: all that can be read without seeing the rest of the file.

This works on pieces of a large file, or on many small files at once, and leaves the text behind.
"""

import re

import polars as pl

from upline.loaders.cells.amounts import Mark, read_amounts, scaled
from upline.loaders.cells.currencies import currency_code, known_currency
from upline.loaders.cells.text import (
    PADDING,
    fold,
    folded,
    is_one_of,
    meaningful,
    mentions,
    per_value,
    shown,
    trimmed,
)
from upline.loaders.cells.times import date_with_clock, is_unread, read_times
from upline.loaders.frames import on_rows, optional, without_empty
from upline.loaders.headers import MONEY, Header
from upline.loaders.layouts import common
from upline.loaders.parties import read_parties

IN, OUT, NEUTRAL, UNKNOWN = 1, -1, 0, 2
NOTE, TOTAL = "not a transaction", "a stated total"
_CELLS = pl.col(r"^c\d+$")


def read_rows(cells: pl.DataFrame, header: Header) -> pl.DataFrame:
    """`cells` has `file`, `row` and the sheet's cells. Empty rows are dropped."""
    times = _times(cells, header)
    rows = pl.concat([cells.select("file", "row"), times, *_amounts(cells, header)], how="horizontal")
    rows = rows.with_columns(*_keywords(cells, header), *cells.select(_texts(header)))
    rows = _judge_odd_rows(cells, header, rows, is_unread(times))
    rows = read_parties(cells, header, rows)
    if "empty" in rows.columns:
        rows = rows.filter(~pl.col("empty").fill_null(False)).drop("empty")
    return without_empty(rows, keep=["file", "row", "time", "zoned", "precision", "own", "other", *MONEY])


def _time_cells(header: Header) -> pl.Expr:
    if header.has("time") and header.has("date"):
        return date_with_clock(header.cell("date"), header.cell("time"))
    field = "time" if header.has("time") else "date"
    return pl.col(f"c{header.columns[field][0]}") if field in header.columns else header.cell(field)


def _times(cells: pl.DataFrame, header: Header) -> pl.DataFrame:
    times = read_times(cells.select(_time_cells(header)).to_series(), header.layout.time_format)
    return times.with_columns(zoned=True) if "utc" in (header.unit("time"), header.unit("date")) else times


def _amounts(cells: pl.DataFrame, header: Header) -> list[pl.DataFrame]:
    columns, currencies = [], []
    if "currency" in header.columns:
        currencies.append(pl.lit(per_value(cells.select(header.cell("currency")).to_series(), currency_code)))
    for field in filter(header.has, MONEY):
        read = read_amounts(cells.select(header.cell(field)).to_series())
        value = scaled(pl.col("value"), common()["scales"].get(header.unit(field), 0))
        columns.append(read.select(value.alias(field), pl.col("mark").alias(f"{field}_mark")))
        if field != "balance":
            currencies += [pl.lit(read["currency"])] if "currency" in read.columns else []
            currencies += (
                [pl.lit(unit, pl.Categorical)] if (unit := known_currency(header.unit(field))) else []
            )
    if currencies:
        columns.append(cells.with_columns(currency=pl.coalesce(currencies)).select("currency"))
    return columns


def _keywords(cells: pl.DataFrame, header: Header) -> list[pl.Series]:
    words = header.layout.vocabulary

    def flag(cell: pl.Expr) -> pl.Expr:
        kinds = {"in": IN, "out": OUT, "neutral": NEUTRAL}
        known = [pl.when(is_one_of(cell, words(kind))).then(value) for kind, value in kinds.items()]
        return pl.coalesce(*known, pl.when(meaningful(cell).is_not_null()).then(UNKNOWN)).cast(pl.Int8)

    def failure(cell: pl.Expr) -> pl.Expr:
        failed = mentions(cell.str.normalize("NFKC"), words("failed")) | is_one_of(cell, words("failed_flag"))
        if header.layout.strict_status:
            failed = meaningful(cell).is_not_null() & ~is_one_of(cell, words("succeeded"))
        return pl.when(failed).then(pl.format("didn't go through: {}", shown(cell)))

    def reply(cell: pl.Expr) -> pl.Expr:
        return pl.when(mentions(cell, words("no_record"))).then(pl.format("the bank replied {}", shown(cell)))

    readers = {"direction": ("flag", flag), "status": ("failure", failure), "reply": ("reply", reply)}
    return [
        per_value(cells.select(header.cell(field)).to_series(), read).alias(name)
        for field, (name, read) in readers.items()
        if header.has(field)
    ]


def _texts(header: Header) -> list[pl.Expr]:
    texts = []
    if header.has("reference"):
        reference = meaningful(header.cell("reference")).str.strip_chars_start("'")
        # Zeros are a blank, and a number that a spreadsheet has rounded tells nothing apart.
        texts.append(pl.when(~reference.str.contains(r"^0+$|^\d[.,]\d+[eE]\+\d+$")).then(reference))
    if "memo" in header.columns:
        parts = [meaningful(pl.col(f"c{at}").cast(pl.String)) for at in header.columns["memo"]]
        joined = trimmed(pl.concat_str(parts, separator=" ", ignore_nulls=True)) if parts[1:] else parts[0]
        texts.append(joined.alias("memo"))
    return texts


def _judge_odd_rows(
    cells: pl.DataFrame, header: Header, rows: pl.DataFrame, no_time: pl.Series
) -> pl.DataFrame:
    """Tell titles, footers and empty rows from transactions that can't be read."""
    money = [field for field in MONEY[:3] if header.has(field)]
    unreadable = pl.any_horizontal(pl.col(f"{field}_mark") == Mark.UNREADABLE.value for field in money)
    no_amount = rows.select(pl.all_horizontal(pl.col(money).is_null()) | unreadable).to_series()
    odd = no_time | no_amount
    if "overflow" in cells.columns:
        odd |= cells["overflow"].is_not_null()
    if "flag" in rows.columns:
        odd |= rows["flag"].eq_missing(UNKNOWN)
    if not odd.any():
        return rows
    texts = [trimmed(pl.col(name).cast(pl.String)) for name in cells.select(_CELLS).columns]
    line = pl.concat_str(*texts, optional(cells, "overflow", pl.String), separator="\t", ignore_nulls=True)
    amount = pl.concat_str([trimmed(header.cell(field)) for field in money], separator=" ", ignore_nulls=True)
    cells = cells.with_columns(no_time=no_time, no_amount=no_amount, time=_time_cells(header).cast(pl.String))
    note = _kind_of_note(line, amount, header)
    verdicts = on_rows(
        cells,
        odd,
        (line == "").alias("empty"),
        note.cast(pl.Categorical).alias("note"),
        pl.when(note.is_not_null()).then(line).alias("line"),
        _fault(cells, amount, header).cast(pl.Categorical).alias("fault"),
        pl.when(mentions(line, header.layout.vocabulary("no_record")))
        .then(pl.lit("the bank replied that it has no record", pl.Categorical))
        .alias("no_record"),
    )
    rows = rows.with_columns(verdicts)
    return rows.with_columns(reply=pl.coalesce(optional(rows, "reply", pl.Categorical), "no_record")).drop(
        "no_record"
    )


def _kind_of_note(line: pl.Expr, amount: pl.Expr, header: Header) -> pl.Expr:
    def begins_with(*kinds: str) -> str:
        words = "|".join(
            re.escape(word).replace(r"\ ", " ") for k in kinds for word in header.layout.vocabulary(k)
        )
        return rf"(?:{words})s?(?:[^a-z]|$)"

    no_time, time = pl.col("no_time"), trimmed(pl.col("time")).fill_null("")
    undated = no_time & (~time.str.contains(r"\d") | line.str.starts_with(time))
    names = [fold(header.names[at]) for found in header.columns.values() for at in found[:1]]
    is_header = pl.all_horizontal(
        folded(pl.col(f"c{found[0]}").cast(pl.String)).eq_missing(name)
        for found, name in zip(header.columns.values(), names, strict=True)
    )
    # One cell with many separators in it is a row that was split wrongly.
    is_text = ~line.str.contains(r"\t|[,;|].*[,;|].*[,;|]") & ~line.str.contains(r"^[\d .,:/+-]+$")
    is_label = line.str.contains(r"^[^\t\d]*[:：]") & (line.str.count_matches("\t") * 2 <= len(header.names))
    return (
        pl.when(undated & line.str.contains(rf"(?i)^{begins_with('total')}"))
        .then(pl.lit(TOTAL))
        .when(
            is_header
            | (undated & line.str.contains(rf"(?i)^{begins_with('note')}"))
            | ((amount == "") & line.str.contains(rf"(?i)(?:^|\t){begins_with('note')}"))
            | (no_time & (is_text | (is_label & ~amount.str.contains(r"^[^:：]*\d"))))
        )
        .then(pl.lit(NOTE))
    )


def _fault(cells: pl.DataFrame, amount: pl.Expr, header: Header) -> pl.Expr:
    time = pl.col("time").str.strip_chars(PADDING).fill_null("")
    return (
        pl.when(optional(cells, "overflow", pl.String).is_not_null())
        .then(pl.lit("more cells than the header has; a separator within a cell needs quotes around it"))
        .when(pl.col("no_time") & (time == ""))
        .then(pl.lit("no time"))
        .when("no_time")
        .then(pl.format("unreadable time {}", shown(time)))
        .when(amount == "")
        .then(pl.lit("no amount"))
        .when("no_amount")
        .then(pl.format("unreadable amount {}", shown(amount)))
        .otherwise(pl.format("the direction {} is neither in nor out", shown(header.cell("direction"))))
    )
