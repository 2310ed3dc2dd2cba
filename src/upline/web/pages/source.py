"""Rows as they stand in the files that were handed over."""

from collections.abc import Sequence

import pandas as pd
from nicegui import ui

from upline.errors import InputError
from upline.graph.database import Row
from upline.reports.wording import records
from upline.web.desk import _, desk, link
from upline.web.widgets import box, card, dialog, facts, later, text, title

Place = tuple[int | str, int]  # a file's number or name, and a row of it


def show() -> None:
    try:
        places = list(zip(desk().query.getlist("file"), map(int, desk().query.getlist("row")), strict=True))
    except ValueError as error:
        raise InputError(_("This address is incomplete. Open the transfer again.")) from error
    title(_("Source rows"))
    with card():
        rows(places)


def of_transfer(transfer: Row) -> None:
    others = zip(transfer.get("other_files") or [], transfer.get("other_rows") or [], strict=True)
    open_rows(
        [(transfer["file_number" if transfer.get("file_number") else "file"], transfer["row"]), *others]
    )


def open_rows(places: Sequence[Place]) -> None:
    with dialog(
        _("Source rows"),
        _("As they stand in the case's copy of each file."),
        "wide" if len(places) > 1 else "",
    ):
        rows(places)
        address = link(
            "/evidence/source", file=[file for file, _row in places], row=[row for _file, row in places]
        )
        ui.link(_("Link to these rows"), address)


def rows(places: Sequence[Place]) -> None:
    def draw(found: tuple[pd.DataFrame, list[pd.DataFrame]]) -> None:
        names = dict(zip(found[0]["file"].astype(str), found[0]["name"], strict=True))
        with box("halves" if len(places) > 1 else ""):
            for (file, row), cells in zip(places, found[1], strict=True):
                with box("stack entry"):
                    text(_("{name}, row {row}", name=names.get(str(file), file), row=row), "strong prose")
                    facts(records(cells.drop(columns="row"))[0])

    case = desk().case
    later(lambda: (case.files(), [case.source_rows(str(file), int(row)) for file, row in places]), draw, 200)
