"""One account: who it is, why the model says so, and whom it dealt with."""

import pandas as pd

from upline.graph.database import Row
from upline.reports.languages import money
from upline.reports.wording import records
from upline.web import charts, findings, standing
from upline.web.desk import _, desk, link
from upline.web.pages.account import dealings, hierarchy, notes, reasons
from upline.web.widgets import box, button, card, figure, heading, later, role_chip, tabs, text


def show() -> None:
    case, typed = desk().case, desk().query.get("id", "")

    def fetch() -> tuple[Row, pd.DataFrame]:
        profile = case.account(typed)
        return profile, case.turnover([profile["account"]])

    later(fetch, lambda found: _account(*found), 420)


def _account(profile: Row, turnover: pd.DataFrame) -> None:
    account = profile["account"]
    with heading(profile["name"] or account, desk().wording.particulars(profile)):
        button(_("Graph"), link("/graph", open=account), "hub")
        button(_("Trace"), link("/trace", account=account), "alt_route")
        button(_("Dossier"), link("/report", account=account), "description")
        button(_("Confirm or correct"), lambda: findings.ask(account), "fact_check", main=True)
    standing.of_run()
    _figures(profile, records(turnover))
    names = {
        "summary": _("Summary"),
        "counterparties": _("Counterparties"),
        "transfers": _("Transfers"),
        "hierarchy": _("Upline and downline"),
    }
    views = {
        "summary": _summary,
        "counterparties": dealings.counterparties,
        "transfers": dealings.transfers,
        "hierarchy": hierarchy.show,
    }
    views[tabs("view", names)](account)


def _figures(profile: Row, turnover: list[Row]) -> None:
    with box("card figures"):
        for name, roles, found in (
            (_("Finding"), profile["known_roles"], True),
            (_("Prediction"), [profile["predicted_role"]], False),
        ):
            with box("figure narrow"):
                text(name, "hint")
                with box("line roles"):
                    for role in filter(None, roles or []):
                        role_chip(role, found)
                    if not any(roles or []):
                        text("—", "hint")
        if turnover:
            main, others = turnover[0], turnover[1:]
            for side in "received", "paid":
                exact = "\n".join(money(row[side], row["currency"] if others else None) for row in turnover)
                figure(
                    desk().wording.heading(side),
                    f"{desk().language.roughly(main[side])} {main['currency']}",
                    exact,
                )
            figure(_("Transfers"), f"{sum(row['transfers'] for row in turnover):,}")


def _summary(account: str) -> None:
    case = desk().case
    with box("with-side top-aligned"):
        reasons.show(account)
        with box("stack"):
            dealings.largest(account)
            notes.findings(account)
            notes.show(account)
    with card(_("Timeline"), _("Money received points up, and money paid points down.")):
        later(lambda: case.timeline(account), _timeline, 220)


def _timeline(steps: pd.DataFrame) -> None:
    for currency, rows in steps.groupby("currency"):
        sides = ("received", "#0e8f7e", 1), ("paid", "#7480e4", -1)
        bars = [
            (
                f"{desk().wording.heading(side)} {currency}".strip(),
                colour,
                rows[rows["direction"] == side],
                sign,
            )
            for side, colour, sign in sides
        ]
        charts.timeline(rows, bars, 220)
    if steps.empty:
        text(_("It has no transfers with other accounts."), "hint nothing")
