"""How a table's headings and values are put into words, on a page or in a report. A column's name decides."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from numbers import Integral, Real
from typing import Any
from zoneinfo import ZoneInfo

import pandas as pd

from upline.reports.cells import plain_rows
from upline.reports.languages import Language, money, percent

HEADINGS = {
    "archive_sha256": "SHA-256 of its archive",
    "at": "When",
    "author": "Who",
    "breaks": "Balance breaks",
    "fifo": "FIFO",
    "first": "From",
    "first_at": "First",
    "id_number": "ID number",
    "known_role": "Finding",
    "last": "To",
    "largest_at": "Largest",
    "last_at": "Last",
    "libr": "Lowest balance",
    "lifo": "LIFO",
    "predicted_role": "Prediction",
    "previous_role": "Prediction before",
    "pro-rata": "Pro rata",
    "role_score": "Score",
    "sha256": "SHA-256",
    "since": "From",
    "source": "Payer",
    "source_role": "Paid by",
    "target": "Payee",
    "target_role": "Paid to",
    "timestamp": "Time",
    "until": "To",
}
_KINDS = {
    "account": "account source target counterparty upline below other head",
    "found": "known_role",
    "predicted": "predicted_role previous_role likeliest_role rival_role",
    "role": "role source_role target_role",
    "share": "role_score rival_score confidence precision recall",
    "money": "amount balance unexplained received paid holds fifo lifo pro-rata libr",
    "label": "file row other_file other_row ring",  # numbers that count nothing
    "ruling": "ruling",
    "words": "matched group why warnings action ends request counted",
}
_KIND_OF = {column: kind for kind, columns in _KINDS.items() for column in columns.split()}
WORDED = {
    column for column, kind in _KIND_OF.items() if kind in ("found", "predicted", "role", "ruling", "words")
}


@dataclass(frozen=True)
class Cell:
    text: str
    kind: str = "text"  # one of `_KINDS`, or else number or time
    value: Any = None


@dataclass(frozen=True)
class Wording:
    language: Language
    timezone: str | None

    def heading(self, column: str) -> str:
        return self.language(english_heading(column))

    def cell(self, column: str, value: Any) -> Cell:
        if pd.api.types.is_scalar(value) and pd.isna(value):
            return Cell(self.language.role(None) if column in ("source_role", "target_role") else "")
        match _KIND_OF.get(column), value:
            case ("found" | "predicted" | "role") as kind, str():
                return Cell(self.language.role(value), kind, value)
            case "account", str():
                return Cell(value, "account", value)
            case "ruling", str():
                return Cell(
                    self.language("The same transfer")
                    if value == "confirmed"
                    else self.language("Two transfers")
                )
            case "words", str():
                return Cell(self.language.message(value))
            case "share", Real():
                return Cell(percent(float(value)), "share", float(value))
            case "money", Real():
                return Cell(money(float(value)), "number")
            case "label", Real():
                return Cell(f"{value:.0f}", "number")
        return self._by_type(value)

    def time(self, value: datetime | str) -> str:
        """In the case's time zone."""
        moment = datetime.fromisoformat(value) if isinstance(value, str) else value
        local = moment.astimezone(ZoneInfo(self.timezone or "UTC")) if moment.tzinfo else moment
        return f"{local:%Y-%m-%d %H:%M:%S}"

    def particulars(self, profile: Mapping[str, Any]) -> str:
        """The line under an account's name."""
        _ = self.language
        held = _("we hold its statement") if profile["has_statement"] else _("we hold no statement of it")
        parts = [
            profile["name"] and profile["account"],
            profile["bank"],
            profile["id_number"] and _("ID {number}", number=profile["id_number"]),
            profile["aliases"] and _("also {numbers}", numbers=", ".join(profile["aliases"])),
            held if profile["kind"] == "account" else _.message(profile["kind"]),
        ]
        line = " · ".join(filter(None, parts))
        return line if any(parts[:2]) else line[:1].upper() + line[1:]

    def _by_type(self, value: Any) -> Cell:
        match value:
            case _ if pd.api.types.is_bool(value):
                return Cell(self.language("Yes") if value else self.language("No"))
            case Decimal():
                return Cell(money(value), "number")
            case Integral():
                return Cell(f"{int(value):,}", "number")
            case float():
                return Cell(f"{value:,}".removesuffix(".0"), "number")
            case datetime():
                return Cell(self.time(value), "time")
            case Mapping():
                return Cell("{" + ", ".join(f"{k}: {self.cell('', v).text}" for k, v in value.items()) + "}")
            case _ if pd.api.types.is_list_like(value):
                return Cell(", ".join(self.cell("", inner).text for inner in value))
        return Cell(str(value), "time" if hasattr(value, "isoformat") else "text")


def english_heading(column: str) -> str:
    return HEADINGS.get(column) or column.replace("_", " ").capitalize()


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return [dict(zip(table.columns, row, strict=True)) for row in plain_rows(table)]


def filled(table: pd.DataFrame, columns: list[str] | None = None) -> list[str]:
    """Those of these columns, or of all, that hold anything."""
    names = list(table.columns) if columns is None else columns
    return [name for name in names if table.empty or any(value != "" for value in table[name].dropna())]


def by_tier(table: pd.DataFrame, roles: Iterable[str | None]) -> pd.DataFrame:
    """With its `role` column in the order of these."""
    place = {role: number for number, role in enumerate(roles)}
    return table.sort_values("role", key=lambda column: column.map(place))


def with_times(table: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """With these columns of ISO texts as times."""
    return table.assign(**{name: pd.to_datetime(table[name], format="ISO8601", utc=True) for name in columns})


def as_seen_by(transfers: pd.DataFrame, account: str) -> pd.DataFrame:
    """With `counterparty`, `received` and `paid`, as that account's statement would show them."""
    is_payment = transfers["source"] == account
    return transfers.assign(
        counterparty=transfers["target"].where(is_payment, transfers["source"]),
        received=transfers["amount"].where(transfers["target"] == account),
        paid=transfers["amount"].where(is_payment),
    )
