"""The files of the case, their doubtful matches, and the periods that statements cover."""

from collections.abc import Callable
from datetime import date, timedelta

import pandas as pd
from nicegui import ui

from upline.graph.database import Row
from upline.reports.wording import filled
from upline.web import job_bar
from upline.web.desk import _, desk, link
from upline.web.dropping import drop_zone
from upline.web.pages import source
from upline.web.tables import Table
from upline.web.widgets import box, button, card, dialog, field, figure, heading, later, notice, tabs, text

GROUPS = "used", "duplicate", "excluded", "rejected"
_Span = tuple[date, date]


def show() -> None:
    with heading(
        _("Evidence"), _("Every row of every file is accounted for, and each transfer is counted once.")
    ):
        if desk().summary["transfers"] and not desk().run:
            job_bar.analyse_button()
    drop_zone(
        _("Drop statements and transfer lists here, or click to choose them"),
        _(
            "CSV, Excel, Parquet, camt.053, MT940, or ZIP archives of these. "
            "You see a preview before anything is loaded."
        ),
        lambda batch: ui.navigate.to(link("/evidence/preview", batch=batch.name)),
    ).classes("" if desk().summary["files"] else "tall")
    if desk().summary["files"]:
        case = desk().case
        later(lambda: (case.files(), case.matches(ruled=True)), lambda found: _holdings(*found), 300)


def accounting(files: pd.DataFrame) -> None:
    hints = {
        "used": _("became transfers"),
        "duplicate": _("counted under another row"),
        "excluded": _("failed or reversed"),
        "rejected": _("couldn't be read"),
    }
    with box("card figures"):
        figure(_("Rows read"), f"{files['read'].sum():,}", _("in {count:,} [file|files]", count=len(files)))
        for group in GROUPS:
            figure(desk().wording.heading(group), f"{files[group].sum():,}", hints[group])


def _holdings(files: pd.DataFrame, matches: pd.DataFrame) -> None:
    accounting(files)
    doubtful = _("Doubtful matches ({count:,})", count=matches["ruling"].isna().sum())
    match tabs("view", {"files": _("Files"), "matches": doubtful, "periods": _("Periods covered")}):
        case "files":
            _files(files)
        case "matches":
            _matches(matches)
        case "periods":
            later(desk().case.statement_periods, _periods)


def _files(files: pd.DataFrame) -> None:
    def address(group: str | None) -> Callable[[Row], str | None]:
        return lambda row: (
            link("/evidence/file", file=row["file"], group=group) if not group or row[group] else None
        )

    shown = ["name", "first", "last", "read", *GROUPS, "breaks", "warnings"]
    # Among hundreds of files, the few with a fault would be hard to find.
    files = files.sort_values(["rejected", "breaks"], ascending=False, kind="stable")
    with card(_("Files"), _("Open a file for its totals, its hash, and what became of each row.")) as tools:
        table = Table(
            files,
            filled(files, shown),
            {"name": _("File")},
            {"name": address(None)} | {group: address(group) for group in (*GROUPS, "breaks")},
        )
        table.add_tools(tools, "files")


def _matches(matches: pd.DataFrame) -> None:
    hint = _("Two rows that may be one transfer. Compare them and rule; the totals follow your ruling.")
    with card(_("Doubtful matches"), hint):
        Table(
            matches,
            ["time", "source", "target", "amount", "currency", "why", "counted_once", "ruling"],
            actions={_("Compare and rule"): _compare},
            nothing=_("No match is in doubt."),
        )


def _compare(match: Row) -> None:
    def rule(same: bool) -> None:
        if job_bar.start("rule", matches=[match["match"]], same=same, reason=reason.value.strip() or None):
            asked.close()

    with dialog(
        _("Are these rows the same transfer?"), desk().language.message(match["why"]), "wide"
    ) as asked:
        source.rows([(match["file"], match["row"]), (match["other_file"], match["other_row"])])
        if match["ruling"]:
            ruling = desk().wording.cell("ruling", match["ruling"]).text
            notice(f"{ruling} · {match['author']} · {match['reason'] or ''}".rstrip(" ·"))
        reason = field(_("Reason"))
        with box("line end"):
            button(_("Two transfers"), lambda: rule(False))
            button(_("The same transfer"), lambda: rule(True))


def _periods(periods: pd.DataFrame) -> None:
    with card(
        _("Periods covered"), _("A gap in a bar is a time for which you hold no statement of that account.")
    ) as tools:
        if periods.empty:
            text(_("The case has transfer lists only, and no account's own statement."), "hint nothing")
            return
        spans: dict[str, list[_Span]] = {}
        for account, first, last in periods.sort_values("first")[["account", "first", "last"]].to_numpy():
            _add(spans.setdefault(account, []), first, last + timedelta(days=1))
        start, length = (
            periods["first"].min(),
            periods["last"].max() - periods["first"].min() + timedelta(days=1),
        )
        covered = periods.groupby("account", as_index=False).agg(
            first=("first", "min"), last=("last", "max"), files=("file", "size")
        )
        covered["gaps"] = covered["covered"] = [len(spans[account]) - 1 for account in covered["account"]]
        table = Table(
            covered,
            ["account", "first", "last", "files", "gaps", "covered"],
            {"covered": f"{start} – {periods['last'].max()}"},
            spans={
                "covered": lambda row: [
                    ((a - start) / length, (b - start) / length) for a, b in spans[row["account"]]
                ]
            },
        )
        with tools:
            table.search_box()


def _add(spans: list[_Span], start: date, end: date) -> None:
    if spans and start <= spans[-1][1]:
        spans[-1] = spans[-1][0], max(end, spans[-1][1])
    else:
        spans.append((start, end))
