"""One file: its hash, its totals, and what became of each row."""

import pandas as pd
from nicegui import ui

from upline.errors import InputError
from upline.graph.database import Row
from upline.reports.wording import filled, records
from upline.web import job_bar
from upline.web.desk import _, desk
from upline.web.pages import evidence, source
from upline.web.tables import Table
from upline.web.widgets import box, button, card, dialog, facts, heading, later, notice, tabs, text

MOST_ROWS = 10_000


def show() -> None:
    case = desk().case
    later(lambda: (case.files(), case.file_totals()), lambda found: _file(*found), 400)


def _file(files: pd.DataFrame, totals: pd.DataFrame) -> None:
    files = files[files["file"].astype(str) == desk().query.get("file")]
    if files.empty:
        raise InputError(_("The case has no such file. Choose one on the Evidence page."))
    file = records(files)[0]
    with heading(file["name"], _("File {number}", number=file["file"])):
        button(_("All files"), "/evidence", "arrow_back")
        button(_("Unload"), lambda: _unload(file), "delete")
    if file["warnings"]:
        notice(desk().language.message(file["warnings"]), "warning")
    evidence.accounting(files)
    with box("halves"):
        with card(_("Source")):
            loaded = f"{desk().wording.time(file['loaded'])} · {file['author']}"
            period = file["first"] and f"{file['first']} – {file['last']}"
            facts(
                {
                    _("Layout"): file["layout"],
                    _("Account"): file["account"],
                    _("Period"): period,
                    _("Loaded"): loaded,
                    "SHA-256": file["sha256"],
                    _("SHA-256 of its archive"): file["archive_sha256"],
                }
            )
        with card(_("Totals"), _("The amounts of its used and duplicate rows.")):
            totals = totals[totals["file"] == file["file"]]
            Table(totals, ["currency", "in", "out", "total"] if file["account"] else ["currency", "total"])
    _rows(file)


def _rows(file: Row) -> None:
    def draw(rows: pd.DataFrame) -> None:
        with card(desk().wording.heading(group)) as tools:
            if len(rows) < file[group]:
                notice(_("These are the first {count:,} rows. The export has them all.", count=len(rows)))
            rows = rows.rename(columns={"reason": "why"}).drop(
                columns=["file", "name", "group", "other_file", "other_row"]
            )
            table = Table(
                rows,
                filled(rows),
                actions={_("Source"): lambda row: source.open_rows([(file["file"], row["row"])])},
                nothing=_("The file has no such rows."),
            )
            table.add_tools(
                tools, f"file-{file['file']}-{group}", lambda: case.file_rows(file["file"], group)
            )

    case, groups = desk().case, ("rejected", "excluded", "duplicate", "breaks", "used")
    names = {
        g: f"{desk().wording.heading(g)} ({file[g]:,})" for g in sorted(groups, key=lambda g: not file[g])
    }
    group = tabs("group", names)
    later(lambda: case.file_rows(file["file"], group, limit=MOST_ROWS), draw, 240)


def _unload(file: Row) -> None:
    def unload() -> None:
        asked.close()
        if job_bar.start("unload", file=file["file"]):
            ui.navigate.to("/evidence")

    with dialog(_("Unload this file?"), file["name"]) as asked:
        text(
            _(
                "The case becomes as if the file had never been loaded, and its copy of the "
                "file is deleted. Findings and notes stay."
            )
        )
        with box("line end"):
            button(_("Cancel"), asked.close)
            button(_("Unload"), unload, main=True)
