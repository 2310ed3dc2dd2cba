"""An account's counterparties, and each transfer down to its source row."""

from typing import Any

import pandas as pd
from nicegui import ui

from upline.graph.database import Row
from upline.reports.wording import as_seen_by, filled, records
from upline.web.desk import _, desk, link
from upline.web.exports import export_button
from upline.web.pages import source
from upline.web.tables import Table
from upline.web.widgets import account_link, box, button, card, later, notice, period_fields, text

ALL_ROWS = 1_000_000


def largest(account: str) -> None:
    def draw(rows: pd.DataFrame) -> None:
        if rows.empty:
            text(_("It has no transfers with other accounts."), "hint")
        for row in records(rows):
            with box("entry line"):
                account_link(row["counterparty"], row["name"]).classes("grow ellipsis")
                received, paid = (desk().language.roughly(row[side]) for side in ("received", "paid"))
                sums = _("{received} in, {paid} out", received=received, paid=paid)
                text(f"{row['currency']} {sums}", "hint")

    case = desk().case
    with card(_("Largest counterparties"), classes="tight"):
        later(lambda: case.largest_counterparties([account]), draw, 170)


def counterparties(account: str) -> None:
    def draw(rows: pd.DataFrame) -> Table:
        return Table(
            rows,
            filled(
                rows,
                [
                    "counterparty",
                    "name",
                    "known_role",
                    "predicted_role",
                    "received",
                    "paid",
                    "currency",
                    "transfers",
                ],
            ),
            {"received": _("Received from it"), "paid": _("Paid to it")},
            {"transfers": lambda row: desk().here(view="transfers", other=row["counterparty"])},
            nothing=_("No transfers in this period. Widen it."),
        )

    _listed(
        "counterparties",
        {"account": account},
        draw,
        _("Counterparties"),
        _("The largest turnover comes first."),
    )


def transfers(account: str) -> None:
    def trace(row: Row) -> None:
        backward = int(row["source"] != account) or None
        ui.navigate.to(
            link("/trace", account=account, transfer=f"{row['file']}:{row['row']}", backward=backward)
        )

    def draw(rows: pd.DataFrame) -> Table:
        rows = as_seen_by(rows, account)
        return Table(
            rows,
            [
                "timestamp",
                "counterparty",
                "received",
                "paid",
                *filled(rows, ["currency", "balance", "memo", "reference"]),
            ],
            actions={_("Source"): source.of_transfer, _("Trace"): trace},
            nothing=_("No transfers in this period. Widen it."),
        )

    other = desk().query.get("other")
    if other:
        with notice(_("Only transfers with {account} are listed.", account=other)):
            button(_("Show all"), desk().here(other=None))
    hint = _("In time order. Times are in {zone}.", zone=desk().summary["timezone"] or "UTC")
    _listed("transfers", {"account": account, "other": other}, draw, _("Transfers"), hint)


def _listed(query: str, given: dict[str, Any], table_of: Any, name: str, hint: str) -> None:
    def draw(rows: pd.DataFrame) -> None:
        if rows.attrs["cut"]:
            notice(
                _(
                    "These are the first {count:,} rows. Narrow the period, or export them all.",
                    count=len(rows),
                )
            )
        table = table_of(rows)
        with search:
            table.search_box()

    case, given = desk().case, given | desk().period
    with card(name, hint) as tools:
        with tools:
            period_fields()
            search = box("line")
            export_button(query, lambda: case.query(query, given, limit=ALL_ROWS))
        later(lambda: case.query(query, given), draw, 420)
