"""Downloads of tables, each of which goes into the log."""

import io
from collections.abc import Callable

import pandas as pd
from nicegui import ui

from upline.reports.spreadsheets import write_csv, write_xlsx
from upline.web.desk import _, act, desk
from upline.web.widgets import button


def export_button(name: str, table: Callable[[], pd.DataFrame]) -> None:
    """`table` is called in a thread."""

    def written(suffix: str) -> bytes:
        file, rows = io.BytesIO(), table()
        if suffix == "csv":
            write_csv(rows, file)
        else:
            write_xlsx({"result": rows}, file)
        case.note_export(f"{len(rows)} rows to {name}.{suffix}")
        return file.getvalue()

    async def download(suffix: str) -> None:
        await act(lambda: written(suffix), lambda content: ui.download.content(content, f"{name}.{suffix}"))

    case = desk().case
    with button(_("Export"), lambda: None, "download"), ui.menu().props("auto-close"):
        ui.menu_item(_("Excel workbook"), lambda: download("xlsx"))
        ui.menu_item("CSV", lambda: download("csv"))
