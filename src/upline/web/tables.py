"""Tables of any length. They are searched, sorted and paged here, so a browser only ever holds one page."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import ceil
from typing import Any

import pandas as pd
from nicegui import ui

from upline.graph.database import Row
from upline.reports.wording import WORDED, Cell, records
from upline.web.desk import _, desk, link
from upline.web.exports import export_button
from upline.web.widgets import box, text

_CELL = """<q-td :props="props" :class="'is-' + props.value.kind">
<a v-if="props.value.href" :href="props.value.href" :class="props.value.kind">{{ props.value.text }}</a>
<button v-else-if="props.value.kind === 'action'" class="action"
  @click="$parent.$emit('act', {at: props.row.at, action: props.value.action})"
>{{ props.value.text }}</button>
<span v-else :class="props.value.colour ? ['role', props.value.kind] : props.value.kind"
  :style="{'--role': props.value.colour, '--share': props.value.share, background: props.value.paint,
    paddingRight: props.value.pad}">{{ props.value.text }}</span>
</q-td>"""
_PAGER = "max-pages=7 flat active-design=unelevated color=grey-8 active-color=primary size=12px"


@dataclass
class Table:
    frame: pd.DataFrame
    columns: list[str] | None = None  # those to show; links and actions get the whole row
    titles: Mapping[str, str] = field(default_factory=dict)
    links: Mapping[str, Callable[[Row], str | None]] = field(default_factory=dict)
    actions: Mapping[str, Callable[[Row], Any]] = field(default_factory=dict)
    spans: Mapping[str, Callable[[Row], list[tuple[float, float]]]] = field(default_factory=dict)  # of a bar
    rows: int = 25
    nothing: str = ""
    verbatim: bool = False  # the headings are the user's own, and say nothing about the values

    def __post_init__(self) -> None:
        self.frame = self.found = self.frame.reset_index(drop=True)
        self._shown = list(self.frame.columns if self.columns is None else self.columns)
        # A table is found as it was left, after a finding is recorded or on coming back to it.
        self._left = desk().tables.setdefault(
            (desk().here(), *self._shown), {"words": "", "order": None, "page": 1}
        )
        self._table = ui.table(columns=self._headings(), rows=[], row_key="at")
        self._table.props("flat dense hide-bottom").add_slot("body-cell", _CELL)
        self._table.on("request", lambda event: self._sort(event.args["pagination"]), ["pagination"])
        self._table.on("act", lambda event: self._act(**event.args))
        self._foot = box("table-foot")
        self._search(self._left["words"], self._left["page"])

    def add_tools(
        self, place: ui.element, name: str, whole: Callable[[], pd.DataFrame] | None = None
    ) -> None:
        """A search box, and an export of the rows found or else of the `whole` that these are part of."""
        with place:
            self.search_box()
            export_button(name, whole or (lambda: self.found))

    def search_box(self) -> None:
        typed = ui.input(placeholder=_("Search"), value=self._left["words"])
        typed.on_value_change(lambda event: self._search((event.value or "").strip(), 1))
        typed.props("outlined dense clearable debounce=200").classes("low")

    def _search(self, words: str, page: int) -> None:
        """Keep the rows that hold these words in any column."""

        def holds(column: pd.Series) -> pd.Series:
            if column.name in WORDED:
                column = column.map(lambda value: self._cell(column.name, value).text)
            return column.astype("string").str.contains(words, case=False, regex=False, na=False)

        self._left["words"], self.found = words, self.frame
        if words and len(self.frame):
            self.found = self.frame[self.frame[self._shown].apply(holds).any(axis="columns")]
        self._turn_to(min(page, ceil(len(self.found) / self.rows)) or 1)

    def _headings(self) -> list[dict[str, Any]]:
        # The browser gets no key that a user wrote, since NiceGUI reads some keys as code.
        headings = []
        for place, name in enumerate(self._shown):
            sample = self._cell(name, next(iter(self.frame[name].dropna()), None))
            title = self.titles.get(name, name if self.verbatim else desk().wording.heading(name))
            align = "right" if sample.kind == "number" else "left"
            headings.append(
                {"name": f"c{place}", "field": f"c{place}", "label": title, "align": align, "sortable": True}
            )
        return headings + [{"name": f"a{i}", "field": f"a{i}", "label": ""} for i in range(len(self.actions))]

    def _sort(self, asked: dict[str, Any]) -> None:
        self._left["order"] = (asked["sortBy"], asked["descending"]) if asked.get("sortBy") else None
        self._turn_to(1)

    def _sorted(self) -> pd.DataFrame:
        if self._left["order"] is None:
            return self.found
        name, descending = self._shown[int(self._left["order"][0][1:])], self._left["order"][1]
        try:
            return self.found.sort_values(name, ascending=not descending, kind="stable")
        except TypeError:  # a column of the console's can mix texts, numbers and maps
            return self.found.sort_values(name, ascending=not descending, key=lambda column: column.map(str))

    def _turn_to(self, number: int) -> None:
        self._left["page"] = number
        page = self._sorted().iloc[(number - 1) * self.rows : number * self.rows]
        by, descending = self._left["order"] or (None, False)
        self._table.pagination = {
            "rowsPerPage": 0,
            "rowsNumber": len(page),
            "sortBy": by,
            "descending": descending,
        }
        self._table.rows = _aligned(
            [self._row(at, row) for at, row in zip(page.index, records(page), strict=True)]
        )
        self._table.visible = not page.empty
        with self._foot.clear():
            self._draw_foot(number)

    def _draw_foot(self, number: int) -> None:
        if self.found.empty:
            text((self.nothing if self.frame.empty else "") or _("Nothing matches."), "hint nothing")
        elif (last := ceil(len(self.found) / self.rows)) > 1:
            text(_("{count:,} [row|rows]", count=len(self.found)), "hint grow")
            pages = ui.pagination(1, last, direction_links=True, value=number).props(_PAGER)
            pages.on_value_change(lambda event: self._turn_to(event.value or 1))

    def _row(self, at: int, row: Row) -> dict[str, Any]:
        cells = {f"c{place}": self._drawn(name, row) for place, name in enumerate(self._shown)}
        actions = {
            f"a{i}": {"kind": "action", "text": name, "action": i} for i, name in enumerate(self.actions)
        }
        return {"at": int(at), **cells, **actions}

    def _drawn(self, name: str, row: Row) -> dict[str, Any]:
        cell = self._cell(name, row[name])
        drawn: dict[str, Any] = {"text": cell.text, "kind": cell.kind}
        if name in self.spans:
            stops = (f"#0000 {a:.2%}, #7480e4 0 {b:.2%}, #0000 0" for a, b in self.spans[name](row))
            return {"kind": "spans", "paint": f"linear-gradient(90deg, {', '.join(stops)}), #e4e7ec"}
        if name in self.links:
            return drawn | {"href": self.links[name](row)}
        if cell.kind == "account":
            return drawn | {"href": link("/account", id=cell.value)}
        if cell.kind in ("found", "predicted", "role"):
            return drawn | {"colour": desk().colour(cell.value)}
        return drawn | {"share": cell.value} if cell.kind == "share" else drawn

    def _cell(self, name: str, value: Any) -> Cell:
        return desk().wording.cell("" if self.verbatim else name, value)

    def _act(self, at: int, action: int) -> Any:
        return list(self.actions.values())[action](records(self.frame.loc[[at]])[0])


def _aligned(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """With each column's decimal points under one another."""
    for column in rows[0].keys() - {"at"} if rows else ():
        numbers = [
            row[column] for row in rows if row[column]["kind"] == "number" and "." in row[column]["text"]
        ]
        decimals = [len(cell["text"].partition(".")[2]) for cell in numbers]
        for cell, own in zip(numbers, decimals, strict=True):
            cell["pad"] = f"{max(decimals) - own}ch"
    return rows
