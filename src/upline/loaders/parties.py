"""Who is at each end of a row.

A row has an `own` account and an `other` party. A party with no full number is written as a suffix,
such as ":cash", and later becomes an endpoint of the own account alone, so it can never join strangers.
"""

from collections.abc import Callable, Iterable
from functools import partial

import polars as pl

from upline.loaders.cells.numbers import account_number, has_lost_digits, is_masked, lost_digits_reason
from upline.loaders.cells.text import is_one_of, meaningful, mentions, per_value
from upline.loaders.frames import on_rows, optional
from upline.loaders.headers import Header

CASH, UNNAMED, MASKED = ":cash", ":unnamed", ":masked"
# Shorter ones are sub-account numbers, which strangers share.
SHORTEST_ALIAS = 6
_NUMBERS = ("source", "target", "account", "card", "counterparty")
DETAILS = ("name", "id_number", "bank")
_CARD_DIGITS = r"(\d{4})\)|\d{8}(\d{4})$|\*(\d{4})$"


def is_scoped(party: pl.Expr) -> pl.Expr:
    return party.cat.starts_with(":")


def read_parties(cells: pl.DataFrame, header: Header, rows: pl.DataFrame) -> pl.DataFrame:
    """Add `own`, `other` and what is said of them to `rows`, which has the direction and the memo."""
    texts = [f"{side}{detail}" for side in ("", "counterparty_", "source_", "target_") for detail in DETAILS]
    rows = rows.with_columns(
        *(_field(cells, header, field, account_number) for field in _NUMBERS if header.has(field)),
        *(_field(cells, header, field, _tidy_text) for field in texts if header.has(field)),
    )
    rows = _note_lost_digits(rows)
    if header.is_list:
        return _of_list(rows, header)
    rows = (
        _from_both_ends(cells, header, rows) if header.has("source") else _from_one_end(cells, header, rows)
    )
    return _of_statement(rows, header, _in_cash(cells, header, rows))


def _field(cells: pl.DataFrame, header: Header, field: str, read: Callable[[pl.Expr], pl.Expr]) -> pl.Series:
    return per_value(cells.select(header.cell(field)).to_series(), read)


def _tidy_text(cells: pl.Expr) -> pl.Expr:
    return meaningful(cells.str.normalize("NFC")).str.strip_chars_start("'")


def _note_lost_digits(rows: pl.DataFrame) -> pl.DataFrame:
    numbers = [rows[field] for field in _NUMBERS if field in rows.columns]
    if not any(
        n.unique().cast(pl.String).to_frame().select(has_lost_digits(pl.first()).any()).item()
        for n in numbers
    ):
        return rows
    lost = [
        per_value(n, lambda cell: pl.when(has_lost_digits(cell)).then(lost_digits_reason(cell)))
        for n in numbers
    ]
    return rows.with_columns(fault=pl.coalesce(optional(rows, "fault", pl.Categorical), *lost))


def as_party(numbers: pl.Expr, cash_words: Iterable[str] = ()) -> pl.Expr:
    return (
        pl.when(is_one_of(numbers, cash_words))
        .then(pl.lit(CASH))
        .when(is_masked(numbers))
        .then(f"{MASKED}:" + numbers)
        .otherwise(numbers)
    )


def _party(rows: pl.DataFrame, field: str, header: Header) -> pl.Series:
    """The number, or a suffix that holds the party's mask and name."""
    party = per_value(rows[field], partial(as_party, cash_words=header.layout.vocabulary("cash")))
    named = party.fill_null(UNNAMED).to_frame("party")
    if f"{field}_name" in rows.columns:
        named = named.with_columns(name=rows[f"{field}_name"])
        chosen = is_scoped(pl.col("party")) & (pl.col("party") != CASH)
        with_name = on_rows(
            named, chosen, pl.format("{}:{}", "party", "name").cast(pl.Categorical).alias("party")
        )
        named = named.select(party=pl.coalesce(with_name["party"], "party"))
    return named["party"].alias(field)


def _of_list(rows: pl.DataFrame, header: Header) -> pl.DataFrame:
    """The payer is the own account, unless only the payee has a number."""
    if header.layout.bank_in_id:
        rows = rows.with_columns(_with_bank(end) for end in ("source", "target"))
    rows = rows.with_columns(_party(rows, "source", header), _party(rows, "target", header))
    source, target = pl.col("source"), pl.col("target")
    hidden = is_scoped(source) & (~is_scoped(target) | ~source.cat.starts_with(MASKED))
    rows = rows.with_columns(outgoing=~hidden)
    columns = _by_direction(source, target, "own", "other")
    for detail in DETAILS:
        if header.has(f"source_{detail}", f"target_{detail}"):
            payer, payee = (optional(rows, f"{end}_{detail}", pl.Categorical) for end in ("source", "target"))
            columns += _by_direction(payer, payee, detail, f"counterparty_{detail}")
    return rows.with_columns(columns).drop("^(source|target).*$")


def _with_bank(end: str) -> pl.Expr:
    return pl.coalesce(pl.format("{}/{}", f"{end}_bank", end).cast(pl.Categorical), end).alias(end)


def _by_direction(payer: pl.Expr, payee: pl.Expr, own: str, other: str) -> list[pl.Expr]:
    outgoing = pl.col("outgoing")
    return [
        pl.when(outgoing).then(payer).otherwise(payee).alias(own),
        pl.when(outgoing).then(payee).otherwise(payer).alias(other),
    ]


def _from_both_ends(cells: pl.DataFrame, header: Header, rows: pl.DataFrame) -> pl.DataFrame:
    """A statement whose rows name payer and payee, one of which is its own account."""
    account, flag = pl.col("account"), optional(rows, "flag", pl.Int8)
    by_number = pl.when(account == pl.col("source")).then(-1).when(account == pl.col("target")).then(1)
    rows = rows.with_columns(
        *(_field(cells, header, card, account_number) for card in ("source_card", "target_card")),
        flag=pl.coalesce(flag, by_number.cast(pl.Int8)),
    ).with_columns(outgoing=pl.col("flag") == -1)
    names = [optional(rows, f"{end}_name", pl.Categorical) for end in ("source", "target")]
    rows = rows.with_columns(
        *_by_direction(pl.col("source"), pl.col("target"), "own", "counterparty"),
        *_by_direction(pl.col("source_card"), pl.col("target_card"), "funding", "other_card"),
        _by_direction(names[0], names[1], "name", "counterparty_name")[1],
    )
    return rows.with_columns(
        _card_digits(rows["funding"]),
        account=pl.coalesce("own", "account"),
        counterparty=pl.coalesce("counterparty", "other_card"),
    ).drop("^(source|target).*$", "own", "funding", "other_card", "outgoing")


def _from_one_end(cells: pl.DataFrame, header: Header, rows: pl.DataFrame) -> pl.DataFrame:
    number, name = (optional(rows, field, pl.Categorical) for field in ("counterparty", "counterparty_name"))
    if header.has("counterparty"):
        is_name = _is_name_among_numbers(rows, header)
        number, name = pl.when(~is_name).then(number), pl.coalesce(name, pl.when(is_name).then(number))
    if header.has("funding_card"):
        # With nobody else involved, money moved between the wallet and its card.
        card = _field(cells, header, "funding_card", _if_card_number)
        alone = pl.lit(card.is_not_null()) & (
            number.is_null() | number.eq_missing(optional(rows, "account", pl.Categorical))
        )
        digits = _card_digits(cells.select(header.cell("funding_card")).to_series())
        rows = rows.with_columns(funding_card=pl.when(~alone).then(digits))
        number = pl.when(alone).then(card).otherwise(number)
    if header.has("counterparty_text"):
        number = pl.coalesce(
            number, _field(cells, header, "counterparty_text", partial(_text_as, number=True))
        )
        name = pl.coalesce(name, _field(cells, header, "counterparty_text", partial(_text_as, number=False)))
    return rows.with_columns(counterparty=number, counterparty_name=name)


def _is_name_among_numbers(rows: pl.DataFrame, header: Header) -> pl.Expr:
    """Where the own account has a bank's number, a word or a 0 in place of the other's is only a name."""
    cash = header.layout.vocabulary("cash")
    is_word = per_value(
        rows["counterparty"],
        lambda cell: cell.str.contains(r"^(?:[^\d@*]*|0{1,3})$") & ~is_one_of(cell, cash),
    )
    if not is_word.any():
        return pl.lit(False)
    own = (
        optional(rows, "account", pl.Categorical)
        .cast(pl.String)
        .fill_null(header.layout.values.get("account", "0" * 6))
    )
    return own.str.contains(r"^[A-Z]{0,2}\d[\dA-Z*-]{5,}$") & is_word.fill_null(False)


def _if_card_number(cells: pl.Expr) -> pl.Expr:
    return pl.when(account_number(cells).str.contains(r"^\d{12,}$")).then(account_number(cells))


def _text_as(cells: pl.Expr, number: bool) -> pl.Expr:
    is_number = account_number(cells).str.contains(r"^[A-Z]{0,2}\d[\d*A-Z-]{4,}\d$|^0x\w+$")
    return (
        pl.when(is_number).then(account_number(cells))
        if number
        else pl.when(~is_number).then(_tidy_text(cells))
    )


def _card_digits(cards: pl.Series) -> pl.Series:
    """The last four digits, which are all that a wallet's bill shows."""

    def last_four(cells: pl.Expr) -> pl.Expr:
        groups = cells.str.normalize("NFKC").str.strip_chars().str.extract_groups(_CARD_DIGITS)
        return pl.coalesce(groups.struct[at] for at in range(3))

    return per_value(cards, last_four).alias("funding_card")


def _in_cash(cells: pl.DataFrame, header: Header, rows: pl.DataFrame) -> pl.Expr:
    """Said outright, cash overrides a number, which is then a teller's. A hint counts only without one."""
    words = header.layout.vocabulary

    def says(field: str, kind: str) -> pl.Expr:
        return pl.lit(_field(cells, header, field, partial(is_one_of, words=words(kind))).fill_null(False))

    outright = [says(field, "cash") for field in ("cash", "direction") if header.has(field)]
    hints = [pl.lit(per_value(rows["counterparty_name"], partial(is_one_of, words=words("cash"))))]
    hints += [says("cash", "cash_flag")] if header.has("cash") else []
    if "memo" in rows.columns:
        bare = pl.col("counterparty").is_null() & pl.col("counterparty_name").is_null()
        hints.append(pl.lit(on_rows(rows, bare, mentions(pl.col("memo"), words("cash_memo")))["memo"]))
    return pl.any_horizontal(*outright, pl.any_horizontal(hints) & pl.col("counterparty").is_null())


def _of_statement(rows: pl.DataFrame, header: Header, in_cash: pl.Expr) -> pl.DataFrame:
    only_zeros = per_value(rows["counterparty"], lambda cells: cells.str.contains("^0{4,}$"))
    rows = rows.with_columns(counterparty=pl.when(~only_zeros).then("counterparty"))
    other = (
        pl.when(in_cash).then(pl.lit(CASH, pl.Categorical)).otherwise(_party(rows, "counterparty", header))
    )
    numbers = [rows[field] for field in ("account", "card") if field in rows.columns]
    full = [per_value(number, _if_full) for number in numbers]
    plain = [per_value(number, as_party) for number in numbers]
    rows = rows.with_columns(other=other, own=pl.coalesce(*full, *plain, pl.lit(None, pl.Categorical)))
    card = pl.when(full[-1] != rows["own"]).then(full[-1]) if len(full) == 2 else pl.lit(None, pl.Categorical)
    return rows.with_columns(card=card).drop("account", "counterparty", strict=False)


def _if_full(numbers: pl.Expr) -> pl.Expr:
    return pl.when(~is_masked(numbers) & (numbers.str.len_chars() >= SHORTEST_ALIAS)).then(numbers)
