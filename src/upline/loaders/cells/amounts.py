"""Amounts, exactly.

`1,234` may be a thousand times `1.234`, so reading takes two steps: each cell says which decimal mark
it shows, and the file as a whole then settles the cells that could be read both ways.
"""

from decimal import Decimal
from enum import IntEnum

import polars as pl

from upline.ledger.money import DECIMALS, LARGEST_AMOUNT
from upline.loaders.cells.currencies import known_currencies
from upline.loaders.cells.text import meaningful
from upline.loaders.frames import spread

MONEY = pl.Decimal(38, DECIMALS)


class Mark(IntEnum):
    """The decimal mark that a cell shows."""

    NONE = 0
    POINT = 1
    COMMA = 2
    POINT_OR_THOUSANDS = 3
    COMMA_OR_THOUSANDS = 4
    UNREADABLE = 5


_EITHER_POINT = r"^[+-]?[1-9]\d{0,2}\.\d{3}$"
_PARTS = r"^(?<before>[^\d.,]*)(?<number>[.,]?\d(?:[\d.,' ]*\d)?(?:[eE][+-]?\d+)?)[.,]?(?<after>\D*)$"
_EXPONENT = r"(?:[eE][+-]?\d+)?$"
# Groups of two are Indian.
_WITH_POINT = r"^(?:\d*|[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+|[1-9]\d{0,2}(?:[' ]\d{3})+)(?:\.\d+)?" + _EXPONENT
_WITH_COMMA = r"^(?:\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d+)?" + _EXPONENT
_SIDE = r"(?i)\s*\b(?:CR|DR)\.?$"


def read_amounts(cells: pl.Series) -> pl.DataFrame:
    """Columns `value` (signed, and a decimal reading where in doubt), `mark` and perhaps `currency`."""
    cell = pl.col("cell")
    either = pl.when(cell.str.contains(_EITHER_POINT)).then(Mark.POINT_OR_THOUSANDS.value)
    mark = either.otherwise(cell.str.contains(".", literal=True).cast(pl.Int8)).fill_null(0).cast(pl.Int8)
    plain = cells.to_frame("cell").select(value=cell.cast(MONEY, strict=False), mark=mark)
    if plain["value"].null_count() == cells.null_count():
        return plain
    unread = plain["value"].is_null() & cells.is_not_null()
    dressed = spread(_read_dressed(cells.filter(unread)), unread)
    return plain.select(
        value=pl.coalesce("value", dressed["value"]),
        mark=pl.coalesce(dressed["mark"], "mark"),
        currency=dressed["currency"],
    )


def _read_dressed(cells: pl.Series) -> pl.DataFrame:
    """Cells with padding, grouping, a currency, or a sign that is written another way."""
    text = pl.col("cell").str.normalize("NFKC").str.replace_many({"−": "-", "–": "-", "’": "'"})
    parts = (
        cells.to_frame("cell")
        .select(text=meaningful(text).str.replace(r'^(?:\'(.*)|="(.*)")$', "$1$2"))
        .select("text", pl.col("text").str.extract_groups(_PARTS).struct.unnest())
        .with_columns(around=pl.col("before") + pl.col("after"))
        .with_columns(unit=pl.col("around").str.replace(_SIDE, "").str.replace_all(r"[-+()\s]", ""))
        .with_columns(currency=known_currencies(pl.col("unit")).cast(pl.Categorical), mark=_mark())
    )
    number, mark = pl.col("number"), pl.col("mark")
    with_comma = mark.is_in([Mark.COMMA.value, Mark.COMMA_OR_THOUSANDS.value])
    digits = pl.when(with_comma).then(number.str.replace_all(r"[.' ]", "").str.replace(",", "."))
    size = digits.otherwise(number.str.replace_all("[,' ]", "")).cast(MONEY, strict=False)
    understood = (mark != Mark.UNREADABLE.value) & ((pl.col("unit") == "") | pl.col("currency").is_not_null())
    negative = pl.col("around").str.contains(r"(?i)-|\(.*\)|\bDR\.?$")
    value = pl.when(understood).then(pl.when(negative).then(-size).otherwise(size))
    failed = pl.col("value").is_null() & pl.col("text").is_not_null()
    return parts.with_columns(value=value).select(
        "value", "currency", mark=pl.when(failed).then(Mark.UNREADABLE.value).otherwise(mark).cast(pl.Int8)
    )


def _mark() -> pl.Expr:
    number = pl.col("number")
    point, comma = number.str.contains(_WITH_POINT), number.str.contains(_WITH_COMMA)
    return (
        pl.when(pl.col("text").is_null() | (point & comma & ~number.str.contains("[.,]")))
        .then(Mark.NONE.value)
        .when(point & comma & number.str.contains(".", literal=True))
        .then(Mark.POINT_OR_THOUSANDS.value)
        .when(point & comma)
        .then(Mark.COMMA_OR_THOUSANDS.value)
        .when(point)
        .then(Mark.POINT.value)
        .when(comma)
        .then(Mark.COMMA.value)
        .otherwise(Mark.UNREADABLE.value)
    )


def settled(value: pl.Expr, mark: pl.Expr, decimal_comma: pl.Expr) -> pl.Expr:
    """The value, now that the file's decimal mark is known. Null for a cell that shows the other mark."""
    grouping = (
        pl.when(decimal_comma).then(Mark.POINT_OR_THOUSANDS.value).otherwise(Mark.COMMA_OR_THOUSANDS.value)
    )
    foreign = pl.when(decimal_comma).then(Mark.POINT.value).otherwise(Mark.COMMA.value)
    thousandfold = (pl.when(mark == grouping).then(value) * 1000).cast(MONEY)
    return pl.when(mark != foreign).then(pl.coalesce(thousandfold, value))


def as_counts(amounts: pl.DataFrame) -> pl.DataFrame:
    """Cents have no thousandths, so `12.345` of them is grouped, whatever the file's decimal mark."""
    grouped = pl.col("mark").is_in([Mark.POINT_OR_THOUSANDS.value, Mark.COMMA_OR_THOUSANDS.value])
    thousandfold = (pl.when(grouped).then("value") * 1000).cast(MONEY)
    return amounts.with_columns(
        value=pl.coalesce(thousandfold, "value"),
        mark=pl.when(grouped).then(Mark.NONE.value).otherwise("mark").cast(pl.Int8),
    )


def scaled(value: pl.Expr, power: int) -> pl.Expr:
    if not power:
        return value
    within = pl.when(value.abs() <= Decimal(LARGEST_AMOUNT // 10 ** max(power, 0))).then(value)
    return (within * 10**power if power > 0 else within / 10**-power).cast(MONEY)
