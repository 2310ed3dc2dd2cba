"""What camt.053 and MT940 have in common: statements of entries between two balances."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import groupby

import polars as pl

from upline.loaders.formats.sheet import Sheet, sheet_of_records

# As in layouts/bank-message.toml.
_HEADERS = (
    "Own account", "Holder", "Bank", "Booked", "Direction", "Amount", "Currency", "Balance", "Status",
    "Other account", "Other name", "Other bank", "Entry reference", "Details",
)  # fmt: skip


@dataclass(frozen=True)
class Entry:
    booked: str | None
    # Negative for money out.
    amount: Decimal
    currency: str | None = None
    status: str = "BOOK"
    account: str | None = None
    name: str | None = None
    bank: str | None = None
    reference: str | None = None
    details: str | None = None


@dataclass(frozen=True)
class Statement:
    id: str
    account: str
    holder: str | None = None
    bank: str | None = None
    opening: Decimal | None = None
    closing: Decimal | None = None
    dates: list[str] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)

    def unexplained(self) -> Decimal:
        if self.opening is None or self.closing is None:
            return Decimal(0)
        return self.closing - self.opening - sum(e.amount for e in self.entries if e.status == "BOOK")


def sheets_of(statements: Iterable[Statement]) -> list[Sheet]:
    """One sheet for each account. Its rows are the entries, in the file's order."""
    by_account = groupby(sorted(statements, key=lambda s: s.account), key=lambda s: s.account)
    groups = {account: list(group) for account, group in by_account}
    return [_sheet(group, account if len(groups) > 1 else "") for account, group in groups.items()]


def _sheet(statements: list[Statement], name: str) -> Sheet:
    rows = [row for statement in statements for row in _rows(statement)]
    dates = [date for statement in statements for date in statement.dates]
    warnings = [
        f"the entries of statement {s.id} leave {s.unexplained()} of its closing balance unexplained"
        for s in statements
        if s.unexplained()
    ]
    records = pl.DataFrame(rows, dict.fromkeys(_HEADERS, pl.String), orient="row")
    return sheet_of_records(
        records, name, {"start": min(dates), "end": max(dates)} if dates else {}, warnings
    )


def _rows(statement: Statement) -> Iterator[tuple[str | None, ...]]:
    # A running balance is ours, not the bank's, so it is given only where it leads to the bank's closing one.
    balance = None if statement.unexplained() else statement.opening
    for entry in statement.entries:
        if balance is not None and entry.status == "BOOK":
            balance += entry.amount
        yield (
            *(statement.account, statement.holder, statement.bank, entry.booked),
            *("out" if entry.amount.is_signed() else "in", f"{abs(entry.amount):f}", entry.currency),
            *(None if balance is None else f"{balance:f}", entry.status),
            *(entry.account, entry.name, entry.bank, entry.reference, entry.details),
        )
