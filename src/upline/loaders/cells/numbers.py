"""Account numbers. They are text, and keep every digit."""

import polars as pl

from upline.loaders.cells.text import PADDING, meaningful

_LOST_DIGITS = r"^\d(?:[.,]\d+[eE]\+?|[eE]\+)\d+$|^\d{16,}\.0+$"
_MASKED = r"[*•●]|\d[ -]?[xX]{4}[xX -]*\d|^[xX]{4}[xX -]*\d+$|\w(?:\.\.\.|…)\w"
_GROUPED = (
    r"^\d{3,6}(?: \d{3,6})+(?: \d{1,2})?$|^[1-9]\d{0,2}(?:[ ,.]\d{3})+$|^\d{4}(?:-\d{4}){3}(?:-\d{1,3})?$"
)
_SPREADSHEET_ERROR = r"^#(?:#+|(?:REF|VALUE|NAME|NUM|NULL|DIV/0)[!?])$"
_IBAN = r"^[A-Za-z]{2}\d\d(?: ?[A-Za-z0-9]{4}){2,7} ?[A-Za-z0-9]{1,4}$"
# Hexadecimal and bech32 addresses, and e-mail addresses. Base58 depends on letter case.
_CASELESS = r"(?i)^(?:0x[0-9a-f]+|[0-9a-f]{40}|bc1[0-9a-z]{25,}|\S+@\S+\.\w+)$"


def account_number(cells: pl.Expr) -> pl.Expr:
    """The number without what spreadsheets and people put around it, or null for a blank."""
    text = cells.str.normalize("NFKC").str.replace_all(r"[\x00-\x1f]", "").str.strip_chars(PADDING)
    text = meaningful(text.str.replace(r'^="(.*)"$', "$1").str.strip_chars_start("'`’:"))
    return (
        pl.when(text.str.contains(_SPREADSHEET_ERROR))
        .then(None)
        .when(text.str.contains(_GROUPED))
        .then(text.str.replace_all("[ ,.-]", ""))
        .when(text.str.contains(_CASELESS))
        .then(text.str.to_lowercase())
        .when(text.str.contains(_IBAN) & (text.str.count_matches(r"\d") >= 10))
        .then(text.str.replace_all(" ", "").str.to_uppercase())
        .otherwise(text.str.replace(r"^(\d{1,15})\.0$", "$1"))
    )


def has_lost_digits(numbers: pl.Expr) -> pl.Expr:
    return numbers.str.contains(_LOST_DIGITS)


def is_masked(numbers: pl.Expr) -> pl.Expr:
    return numbers.str.contains(_MASKED)


def lost_digits_reason(numbers: pl.Expr) -> pl.Expr:
    return pl.format(
        "account number {} has lost its digits in a spreadsheet; export the column as text",
        numbers.cast(pl.String),
    )
