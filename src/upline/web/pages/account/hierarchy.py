"""Who is likely to stand above and below an account, and the figures that a charge turns on."""

import pandas as pd

from upline.reports.languages import money
from upline.reports.wording import filled, records
from upline.web import standing
from upline.web.desk import _, desk, link
from upline.web.tables import Table
from upline.web.widgets import box, button, card, figure, later, notice

_DRAWN_BELOW = 14
_WHO = ["level", "account", "name", "known_role", "predicted_role"]


def show(account: str) -> None:
    def fetch() -> list[pd.DataFrame]:
        return [
            case.charges(account),
            *(case.query(side, {"account": account}) for side in ("upline", "downline")),
        ]

    case = desk().case
    if desk().run:
        later(fetch, lambda found: _hierarchy(account, *found), 360)
    else:
        with card():
            standing.no_run()


def _hierarchy(account: str, charges: pd.DataFrame, upline: pd.DataFrame, downline: pd.DataFrame) -> None:
    with notice(
        _("Who stands above whom is inferred from the pattern of payments. The sums themselves are exact.")
    ):
        drawn = [account, *upline["account"], *downline["account"].head(_DRAWN_BELOW)]
        if len(drawn) > 1:
            button(_("Draw them"), link("/graph", show=drawn, end=account))
    for row in records(charges[charges["below"] > 0]):
        with box("card figures"):
            figure(_("Below it"), f"{row['below']:,}", desk().language.message(row["counted"]))
            figure(_("Levels below"), f"{row['levels_below']:,}")
            for name in "taken_in", "paid_back", "kept":
                figure(
                    desk().wording.heading(name),
                    f"{desk().language.roughly(row[name])} {row['currency'] or ''}",
                    money(row[name]),
                )
    with card(_("Upline")):
        Table(
            upline, filled(upline, [*_WHO, "confidence"]), nothing=_("Nobody is inferred to stand above it.")
        )
    with card(_("Downline")) as tools:
        if downline.attrs["cut"]:
            notice(_("These are the first {count:,} rows. The export has them all.", count=len(downline)))
        table = Table(
            downline,
            filled(downline, [*_WHO, "upline", "confidence"]),
            nothing=_("Nobody is inferred to stand below it."),
        )
        case = desk().case
        table.add_tools(
            tools, "downline", lambda: case.query("downline", {"account": account}, limit=1_000_000)
        )
