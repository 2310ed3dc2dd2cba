"""Layouts say which column holds what. Each is a TOML file in this folder, or one of the user's."""

import json
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache
from pathlib import Path
from typing import Any

from upline.errors import InputError

FIELDS = {
    "source": "the payer's account, in a transfer list",
    "target": "the payee's account, in a transfer list",
    "source_name": "the payer's name",
    "target_name": "the payee's name",
    "source_bank": "the payer's bank",
    "target_bank": "the payee's bank",
    "source_card": "the card that funded the payer's wallet",
    "target_card": "the card that the payee's wallet paid into",
    "account": "the statement's own account",
    "card": "a card of that account",
    "name": "the holder's name",
    "id_number": "the holder's ID number",
    "bank": "the holder's bank",
    "counterparty": "the other account's number",
    "counterparty_name": "the other holder's name or nickname",
    "counterparty_text": "the other party, by number or by name",
    "counterparty_id_number": "the other holder's ID number",
    "counterparty_bank": "the other holder's bank",
    "time": "date and time, or the time of day beside `date`",
    "date": "the date",
    "amount": "the amount; signed, unless there is a direction",
    "debit": "money out, where in and out have a column each",
    "credit": "money in",
    "direction": "in or out",
    "balance": "the balance after the row",
    "currency": "the currency",
    "status": "whether the payment went through",
    "cash": "whether it was cash",
    "funding_card": "the card behind a wallet payment",
    "reference": "the bank's reference",
    "memo": "free text; several columns are joined",
    "reply": "the bank's answer to the inquiry",
}
STATED = ("account", "name", "id_number", "bank", "currency", "start", "end", "rows", "paid_in", "paid_out")
_CHOICES = {"date_order": ("day-first", "month-first"), "decimal_mark": (".", ",")}
_FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Layout:
    name: str
    title: str = ""
    # Headers that a file must have to be of this layout. "a|b" is either.
    signature: Sequence[str] = ()
    # For each field, the headers that may hold it. "Account#2" is the second of that name.
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # What a field is where the file doesn't say.
    values: Mapping[str, str] = field(default_factory=dict)
    # Patterns that find the facts in `STATED` above the header.
    stated: Mapping[str, str] = field(default_factory=dict)
    # Keywords beyond those in common/words.toml.
    words: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # A status is a failure unless it is among the `succeeded` words.
    strict_status: bool = False
    # Account numbers are unique only within a bank.
    bank_in_id: bool = False
    date_order: str | None = None
    decimal_mark: str | None = None
    time_format: str | None = None

    def __post_init__(self) -> None:
        self._check_keys("column or value", [*self.columns, *self.values], FIELDS)
        self._check_keys("stated fact", list(self.stated), STATED)
        self._check_keys("kind of word", list(self.words), common()["words"])
        for option, choices in _CHOICES.items():
            self._check_keys(option, [getattr(self, option) or choices[0]], choices)

    def _check_keys(self, what: str, keys: list[str], known: Any) -> None:
        for key in keys:
            if key not in known:
                raise InputError(f"'{key}' is no {what} that Upline knows. Use one of: {' '.join(known)}")

    def vocabulary(self, kind: str) -> list[str]:
        return [*common()["words"][kind], *self.words.get(kind, ())]

    def to_toml(self) -> str:
        filled = {f.name: getattr(self, f.name) for f in fields(self)[1:] if getattr(self, f.name)}
        tables = {key: filled.pop(key) for key in list(filled) if isinstance(filled[key], Mapping)}
        sections = [_toml_lines(filled), *(f"[{key}]\n{_toml_lines(table)}" for key, table in tables.items())]
        return "\n".join(sections)


def _toml_lines(table: Mapping[str, Any]) -> str:
    return "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in table.items())


@dataclass(frozen=True)
class Reading:
    """What the user says about how to read files, on top of any layout."""

    layout: str | Path | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    values: Mapping[str, str] = field(default_factory=dict)
    date_order: str | None = None
    decimal_mark: str | None = None
    time_format: str | None = None
    encoding: str | None = None

    def layouts(self, folder: Path | None = None) -> list[Layout]:
        """The layouts to try, the user's first, each with these corrections."""
        known = [*map(load_layout, sorted(folder.glob("*.toml")) if folder else []), *built_in()]
        if self.layout:
            known = [layout for layout in known if layout.name == self.layout][:1]
            known = known or [load_layout(Path(self.layout))]
        return [self._corrected(layout) for layout in known]

    def _corrected(self, layout: Layout) -> Layout:
        return replace(
            layout,
            columns={**layout.columns, **{name: [header] for name, header in self.columns.items()}},
            values={**layout.values, **self.values},
            date_order=self.date_order or layout.date_order,
            decimal_mark=self.decimal_mark or layout.decimal_mark,
            time_format=self.time_format or layout.time_format,
        )


@cache
def common() -> dict[str, Any]:
    """The keywords, patterns and currency names that hold for every layout."""
    return tomllib.loads((_FOLDER / "common" / "words.toml").read_text(encoding="utf-8"))


@cache
def built_in() -> tuple[Layout, ...]:
    return tuple(load_layout(path) for path in sorted(_FOLDER.glob("*.toml")))


def load_layout(path: Path) -> Layout:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        for key in ("columns", "words"):
            table[key] = {name: _texts(value) for name, value in table.get(key, {}).items()}
        if base := table.pop("extends", None):
            inherited = load_layout(_FOLDER / f"{base}.toml").columns
            own = table["columns"]
            table["columns"] = {
                name: [*own.get(name, []), *inherited.get(name, [])] for name in inherited | own
            }
        table["signature"] = _texts(table.get("signature", []))
        table["values"] = {name: str(value) for name, value in table.get("values", {}).items()}
        if any(re.compile(pattern).groups != 1 for pattern in table.get("stated", {}).values()):
            raise InputError("each pattern under [stated] needs exactly one group in brackets")
        return Layout(name=path.stem, **table)
    except OSError as error:
        names = ", ".join(layout.name for layout in built_in())
        raise InputError(f"There is no layout {path}. Name a TOML file, or one of: {names}.") from error
    except (ValueError, TypeError, AttributeError, re.error, InputError) as error:
        raise InputError(f"The layout {path} can't be used: {error}") from error


def _texts(value: Any) -> list[str]:
    return [value] if isinstance(value, str) else [str(item) for item in value]
