"""Label files: which accounts are known to have which roles."""

import logging
from collections.abc import Iterator

import polars as pl

from upline.errors import InputError
from upline.loaders.cells.numbers import account_number, has_lost_digits, lost_digits_reason
from upline.loaders.cells.text import fold, folded, meaningful, shown, trimmed
from upline.loaders.formats.opening import open_sheets
from upline.loaders.formats.sheet import Sheet
from upline.loaders.sources import Given, Refusal, Source, sources

HEADERS = {
    "account": ["account", "account id", "account number", "address", "id", "账号", "账户", "帐号", "卡号"],
    "role": ["role", "label", "class", "角色", "标签", "身份"],
    "fold": ["fold", "折"],
}
_TOTALS = ["total", "totals", "sum", "合计", "总计"]

log = logging.getLogger("upline")


def read_labels(given: Given) -> pl.DataFrame:
    """Columns `account`, `role`, `fold` (null where none is given) and `row`, in the file's order.

    An account with several roles has several rows. A row with no role is no label.
    """
    tables = []
    for source in sources([given]):
        if isinstance(source, Refusal):
            raise InputError(str(source))
        try:
            tables.append(_read(source))
        except InputError as error:
            raise InputError(f"{source.name}: {error}") from error
    labels = pl.concat(tables).with_columns(role=_one_spelling(pl.col("role")))
    return labels.unique(["account", "role"], keep="first", maintain_order=True)


def _read(source: Source) -> pl.DataFrame:
    sheets = open_sheets(source.data)
    tables = [table for sheet in sheets for table in _tables(sheet)]
    if not any(_header(sheet) for sheet in sheets):
        found = ", ".join(cell.strip() for cell in max(sheets[0].head, key=len))[:200]
        raise InputError(f"a label file needs the columns account and role, but this one has: {found}")
    labels = pl.concat(tables) if tables else pl.DataFrame()
    if labels.is_empty():
        raise InputError("it holds no labels. Add rows of account and role below the header.")
    return labels


def _header(sheet: Sheet) -> tuple[int, dict[str, int]] | None:
    for at, cells in enumerate(sheet.head):
        keys = [fold(cell) for cell in cells]
        columns = {
            field: keys.index(fold(name))
            for field, names in HEADERS.items()
            for name in reversed(names)
            if fold(name) in keys
        }
        if "account" in columns and "role" in columns:
            return at, columns
    return None


def _tables(sheet: Sheet) -> Iterator[pl.DataFrame]:
    if header := _header(sheet):
        at, columns = header
        cell = {field: pl.col(f"c{position}").cast(pl.String) for field, position in columns.items()}
        for piece in sheet.body(at + 1, len(sheet.head[at])):
            rows = piece.select(
                account=account_number(cell["account"]),
                role=meaningful(cell["role"].str.normalize("NFKC").str.replace_all(r"[\s\x00]+", " ")),
                fold=trimmed(cell["fold"].str.normalize("NFKC"))
                if "fold" in cell
                else pl.lit(None, pl.String),
                row="row",
                overflow=pl.col("overflow") if "overflow" in piece.columns else pl.lit(None, pl.String),
            )
            is_note = folded(pl.col("account")).is_in([fold(sheet.head[at][columns["account"]]), *_TOTALS])
            rows = rows.filter(~is_note.fill_null(False))
            _warn_of_missing_roles(
                rows.filter(pl.col("role").is_null() & pl.col("account").str.contains(r"\d"))
            )
            yield _checked(rows.drop_nulls("role"))


def _warn_of_missing_roles(rows: pl.DataFrame) -> None:
    if len(rows):
        log.warning("Rows with no role are no labels: %d of them, from row %d.", len(rows), rows["row"][0])


def _checked(rows: pl.DataFrame) -> pl.DataFrame:
    account = pl.col("account")
    size = pl.col("fold").str.replace(",", ".").cast(pl.Float64, strict=False)
    number = pl.when(size == size.round()).then(size).cast(pl.Int64, strict=False)
    fault = (
        pl.when(account.is_null())
        .then(pl.lit("a role but no account; add the account or delete the row"))
        .when(has_lost_digits(account))
        .then(lost_digits_reason(account))
        .when(pl.col("overflow").is_not_null())
        .then(pl.lit("more cells than the header; give each role a row of its own"))
        .when(pl.col("fold").is_not_null() & number.is_null())
        .then(pl.format("the fold {} isn't a whole number", shown(pl.col("fold"))))
    )
    for row, reason in rows.select("row", fault.alias("fault")).drop_nulls().head(1).rows():
        raise InputError(f"row {row}: {reason}.")
    return rows.select("account", "role", number.alias("fold"), pl.col("row").cast(pl.Int64))


def _one_spelling(role: pl.Expr) -> pl.Expr:
    """Roles that differ only in letter case are one, spelt with as few capitals as any row has."""
    bare = role.str.strip_chars_end(".。")
    return bare.max().over(bare.str.to_lowercase())
