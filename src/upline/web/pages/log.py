"""Who did what, and when."""

import pandas as pd

from upline.web.desk import _, desk
from upline.web.tables import Table
from upline.web.widgets import card, later, title


def show() -> None:
    title(
        _("Log"), _("Loads, rulings, findings, notes, runs and exports, from here and from the command line.")
    )
    later(desk().case.log, _entries, 300)


def _entries(entries: pd.DataFrame) -> None:
    zone = desk().summary["timezone"] or "UTC"
    batches = entries["action"] == "labels"
    entries.loc[batches, "subject"] = [
        _("{count:,} [account|accounts]", count=int(n)) for n in entries.loc[batches, "subject"]
    ]
    with card(_("Entries"), _("Newest first. Times are in {zone}.", zone=zone)) as tools:
        table = Table(entries, nothing=_("Nothing has been done yet. Start on the Evidence page."))
        table.add_tools(tools, "log")
