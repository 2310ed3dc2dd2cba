"""Asks for two accounts, and draws the chains of transfers between them."""

import pandas as pd

from upline.web.desk import _, act, desk, go
from upline.web.widgets import box, button, dialog, field, notice

MOST_PATHS = 8


def ask() -> None:
    def show_paths(steps: pd.DataFrame) -> None:
        if steps.empty:
            with outcome.clear():
                notice(
                    _(
                        "No chain of up to four transfers was found. "
                        "Try the other direction, or a wider period."
                    )
                )
            return
        asked.close()
        steps = steps[steps["path"] <= MOST_PATHS]
        ends = [steps["source"].iloc[0], steps["target"].iloc[-1]]
        go(show=list(dict.fromkeys([*steps["source"], *steps["target"]])), end=ends, open=None, hide=None)

    async def find() -> None:
        given = {"account": start.value, "other": end.value, "hops": 4} | desk().period
        await act(lambda: case.query("paths", given), show_paths)

    case, query = desk().case, desk().query
    hint = _("Draws the accounts on the shortest chains of transfers, each no earlier than the one before.")
    with dialog(_("Find paths"), hint) as asked:
        start, end = field(_("From account"), query.get("open")), field(_("To account"))
        outcome = box("stack")
        with box("line end"):
            button(_("Find"), find, main=True)
