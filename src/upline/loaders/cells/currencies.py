"""The many names of a currency, brought to one code."""

from functools import cache

import polars as pl

from upline.loaders.cells.text import fold, folded, meaningful
from upline.loaders.layouts import common


@cache
def _codes() -> dict[str, str]:
    names = {fold(name): code for code, others in common()["currencies"].items() for name in [code, *others]}
    return names | {sign: sign for sign in common()["shared_signs"]}


def known_currency(name: str) -> str | None:
    return _codes().get(fold(name))


def known_currencies(cells: pl.Expr) -> pl.Expr:
    return folded(cells).replace_strict(_codes(), default=None, return_dtype=pl.String)


def currency_code(cells: pl.Expr) -> pl.Expr:
    """A name that isn't known, such as a token's, is its own code."""
    as_written = meaningful(cells.str.normalize("NFKC")).str.strip_chars_end(".").str.to_uppercase()
    return pl.coalesce(known_currencies(cells), as_written)


def in_case(codes: pl.Expr, currency: str | None) -> pl.Expr:
    """Settle signs such as $, which files share between currencies, by the case's currency."""
    signs = common()["shared_signs"].items()
    return codes.replace({sign: currency if currency in meant else meant[0] for sign, meant in signs})
