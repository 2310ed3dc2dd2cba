"""Finds a sheet's header row, and the layout that fits it."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from upline.errors import InputError
from upline.loaders.cells.currencies import known_currency
from upline.loaders.cells.text import fold, meaningful
from upline.loaders.cells.times import date_with_clock
from upline.loaders.formats.sheet import Sheet
from upline.loaders.layouts import Layout, Reading, common

MONEY = ("amount", "debit", "credit", "balance")
_OF_STATEMENTS = {
    "account", "card", "name", "id_number", "bank", "direction", "balance", "cash", "funding_card",
    "counterparty", "counterparty_name", "counterparty_text", "counterparty_id_number", "counterparty_bank",
}  # fmt: skip
# Where several columns fit one of these, a row's first filled cell counts, or for memos all of them.
_SEVERAL = {"reference", "memo"}
# Only a layout with a signature knows a file well enough to let one column of numbers stand in for another.
_SEVERAL_NUMBERS = {"account", "card", "counterparty", "target"}
# For these, what a file states above its header comes before a layout's value.
_STATED_FIRST = {"account", "currency"}


@dataclass(frozen=True, eq=False)
class Header:
    """A header row under a layout: which cells hold which field."""

    layout: Layout
    names: tuple[str, ...]
    columns: Mapping[str, Sequence[int]]

    def has(self, *fields: str) -> bool:
        return any(field in self.columns or field in self.layout.values for field in fields)

    @property
    def is_list(self) -> bool:
        return self.has("source", "target") and "account" not in self.columns

    def cell(self, field: str) -> pl.Expr:
        """The field's text in a frame of cells: the first of its columns that is filled."""
        cells = [pl.col(f"c{at}").cast(pl.String) for at in self.columns.get(field, ())]
        if field in self.layout.values and field not in _STATED_FIRST:
            cells.append(pl.repeat(self.layout.values[field], pl.len()))
        if len(cells) > 1:
            return pl.coalesce(meaningful(cell) for cell in cells).alias(field)
        return (cells[0] if cells else pl.repeat(None, pl.len(), dtype=pl.String)).alias(field)

    def time_cell(self) -> pl.Expr:
        if self.has("time") and self.has("date"):
            return date_with_clock(self.cell("date"), self.cell("time"))
        field = "time" if self.has("time") else "date"
        # Parquet's own times stay as they are.
        return pl.col(f"c{self.columns[field][0]}") if field in self.columns else self.cell(field)

    def unit(self, field: str) -> str:
        """What the column's name says in brackets, such as 分, ETH or UTC."""
        return _name_and_unit(self.names[self.columns[field][0]])[1] if field in self.columns else ""

    def missing(self) -> list[str]:
        like_statement = self.has(
            "debit", "direction", "balance", "counterparty", "counterparty_text", "memo"
        )
        needs: list[tuple[str, ...]] = []
        if self.has("source", "target") or not like_statement:
            needs = [("source",), ("target",)]
        needs += [("amount", "debit"), ("amount", "credit"), ("time", "date")]
        return list(dict.fromkeys(fields[0] for fields in needs if not self.has(*fields)))

    @cached_property
    def mapping(self) -> dict[str, list[str]]:
        """The headers in use for each field."""
        keys = column_keys(self.names)
        return {field: [keys[at] for at in positions] for field, positions in self.columns.items()}

    def as_layout(self) -> Layout:
        """A layout that recognises files with these very columns."""
        mapping = self.mapping
        signature = sorted({name for names in mapping.values() for name in names})
        # The next file with these columns may well be another account's.
        values = {field: value for field, value in self.layout.values.items() if field != "account"}
        return replace(self.layout, title="", columns=mapping, signature=signature, values=values)


class Recogniser:
    """Remembers the rows that it has tried, since a folder has few distinct headers."""

    def __init__(self, layouts: list[Layout], reading: Reading) -> None:
        self.layouts, self.reading = layouts, reading
        self._tried: dict[tuple[str, ...], Header | None] = {}
        self._checked: set[Header] = set()

    def find(self, sheet: Sheet) -> tuple[int, Header] | None:
        """The first row that is a complete header. Failing that, the row that comes nearest."""
        nearest: tuple[int, Header] | None = None
        for at, cells in enumerate(sheet.head):
            header = self._best(tuple(cells)) if len(cells) > 1 else None
            if header and not header.missing():
                return at, header
            if header and (not nearest or len(header.columns) > len(nearest[1].columns)):
                nearest = at, header
        return nearest

    def _best(self, names: tuple[str, ...]) -> Header | None:
        if names not in self._tried:
            index = _index(names)
            fitting = [layout for layout in self.layouts if self.reading.layout or _fits(layout, index)]
            headers = [self._under(layout, names, index) for layout in fitting]
            headers = [header for header in headers if header.columns]
            self._tried[names] = max(headers, key=_merit, default=None)
        return self._tried[names]

    def _under(self, layout: Layout, names: tuple[str, ...], index: Mapping[str, list[int]]) -> Header:
        chosen = self.reading.columns
        taken = {at for name in chosen.values() for at in index.get(_key(name), [])}
        columns = {}
        for field, headers in layout.columns.items():
            found = [at for name in headers for at in index.get(_key(name), [])[:1]]
            found = list(dict.fromkeys(at for at in found if field in chosen or at not in taken))
            if found:
                columns[field] = (
                    found
                    if field in _SEVERAL or (field in _SEVERAL_NUMBERS and layout.signature)
                    else found[:1]
                )
        return Header(layout, names, _of_one_shape(columns, layout, chosen))

    def check(self, header: Header) -> None:
        if header in self._checked:
            return
        index = _index(header.names)
        for field, name in self.reading.columns.items():
            if name and _key(name) not in index:
                raise InputError(f'it has no column "{name}" for {field}.')
        for field, positions in header.columns.items():
            name = header.names[positions[0]].strip()
            numbered = any("#" in listed for listed in header.layout.columns[field])
            if len(index[_key(name)]) > 1 and field != "memo" and not numbered:
                raise InputError(f'two columns are named "{name}". Pick one: --map "{field}={name}#1"')
        self._checked.add(header)


def _of_one_shape(columns: dict[str, list[int]], layout: Layout, chosen: Collection[str]) -> dict:
    """A general layout names the columns of both lists and statements. Keep those of one."""
    unused = set()
    if "source" in columns and "target" in columns:
        unused = _OF_STATEMENTS if "counterparty" in layout.columns else set()
    elif "source" not in columns and columns.get("target") == columns.get("counterparty_text"):
        unused = {"target"}
    if columns.get("counterparty_name") == columns.get("counterparty"):
        unused = unused | {"counterparty_name"}
    if "account" not in columns and "card" not in columns:
        # Beside no number, a name is as likely the other party's.
        unused = unused | {"name"}
    in_two_columns = {"debit", "credit"} <= columns.keys() and "amount" not in chosen
    unused = unused | (
        {"amount"} if in_two_columns else {"debit", "credit"} if "amount" in columns else set()
    )
    return {field: found for field, found in columns.items() if field not in unused or field in chosen}


def _merit(header: Header) -> tuple[int, ...]:
    """A layout with a telling signature wins. Otherwise the one that understands most, and assumes least."""
    marks = len(header.layout.signature)
    return not header.missing(), marks > 2, len(header.columns), marks, -len(header.layout.values)


def _fits(layout: Layout, index: Mapping[str, list[int]]) -> bool:
    return all(any(_key(name) in index for name in entry.split("|")) for entry in layout.signature)


def column_keys(names: Sequence[str]) -> list[str]:
    """The names as a mapping spells them, with "#2" and so on where one occurs twice."""
    counts, seen = Counter(map(_key, names)), Counter[str]()
    keys = []
    for name in names:
        seen[_key(name)] += 1
        keys.append(name.strip() if counts[_key(name)] == 1 else f"{name.strip()}#{seen[_key(name)]}")
    return keys


def _index(names: Sequence[str]) -> dict[str, list[int]]:
    """The positions of the columns, under every spelling that finds them."""
    index: dict[str, list[int]] = {}
    for at, name in enumerate(names):
        key = _key(name)
        index.setdefault(key, []).append(at)
        index[f"{key}#{len(index[key])}"] = [at]
    for at, name in enumerate(names):
        index.setdefault(_name_and_unit(name)[0], [at])
    index.pop("", None)
    return index


def _key(name: str) -> str:
    return fold(name).replace("帐", "账")


def _name_and_unit(name: str) -> tuple[str, str]:
    """A unit that Upline doesn't know stays part of the name, so that it is never ignored."""
    match = re.fullmatch(r"(.+?)[(\[](.+)[)\]]", _key(name))
    if match and (match[2] == "utc" or match[2] in common()["scales"] or known_currency(match[2])):
        return match[1], match[2]
    return _key(name), ""
