"""A guess at the columns of an unknown layout, for a person to confirm. It is never used unasked."""

import re
import shlex
from collections import Counter

from upline.loaders.cells.spellings import spellings_of
from upline.loaders.cells.text import fold
from upline.loaders.formats.sheet import Sheet
from upline.loaders.headers import Header, column_keys
from upline.loaders.layouts import common

# Parts of column names, the most telling field first.
_HINTS = {
    "balance": "balance|saldo|余额",
    "amount": "amount|amt|value|sum|betrag|montant|importe|金额|发生额",
    "target": "counter|target|dest|benef|recip|receiv|payee|^to|对方|对手|收款",
    "source": "source(?!type)|orig|sender|payer|^from|account|acct|konto|账号|卡号|付款",
    "time": "time|date|datum|fecha|step|start|时间|日期",
    "currency": "curr|ccy|währung|币",
    "memo": "memo|desc|note|remark|摘要|备注",
}
_SAMPLE_ROWS = 20


def likely_header_row(sheet: Sheet) -> int:
    """The first row that is as full as most rows."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in sheet.head]
    usual = Counter(count for count in filled if count > 1).most_common(1)
    return next(at for at, count in enumerate(filled) if count >= (usual[0][0] if usual else max(filled)))


def propose(sheet: Sheet, at: int, known: Header | None) -> dict[str, str]:
    """A column for each field: those already understood, then by content, then by name."""
    names = column_keys(sheet.head[at])
    rows = sheet.head[at + 1 : at + 1 + _SAMPLE_ROWS]
    samples = {name: _filled(rows, position) for position, name in enumerate(names)}
    proposal = {field: found[0] for field, found in known.mapping.items()} if known else {}
    for name, cells in samples.items():
        if name not in proposal.values() and (field := _field_by_content(cells)):
            proposal.setdefault(field, name)
    for field, hint in _HINTS.items():
        free = [name for name in names if name not in proposal.values() and re.search(hint, fold(name))]
        if free and not (field == "time" and "date" in proposal):
            proposal.setdefault(field, free[0])
    if proposal.keys() & {"direction", "balance", "debit"} and not (known and known.is_list):
        renamed = {"source": "account", "target": "counterparty"}
        return {renamed.get(field, field): name for field, name in proposal.items()}
    return proposal


def _filled(rows: list[list[str]], position: int) -> list[str]:
    return [row[position].strip() for row in rows if position < len(row) and row[position].strip()]


def _field_by_content(cells: list[str]) -> str | None:
    directions = {fold(word) for kind in ("in", "out") for word in common()["words"][kind]}
    if cells and all(fold(cell) in directions for cell in cells):
        return "direction"
    if cells and all(not re.fullmatch(r"[\d.]+", cell) and spellings_of(cell) for cell in cells):
        return "time"
    return None


def explain(names: list[str], missing: list[str], proposal: dict[str, str]) -> str:
    columns = ", ".join(name.strip() for name in names if name.strip())[:400]
    unneeded = ("source", "target") if "direction" in proposal else ()
    wanted = {field: "COLUMN" for field in missing if field not in unneeded} | proposal
    options = " ".join(f"--map {shlex.quote(f'{field}={name}')}" for field, name in wanted.items())
    return (
        f"no column was recognised for {', '.join(missing)}. Its columns are: {columns}. "
        f"Say what they hold, for example: {options}"
    )
