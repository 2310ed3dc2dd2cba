"""What a reader must know before trusting a page's roles or totals."""

from upline.web import job_bar
from upline.web.desk import _, desk
from upline.web.widgets import button, empty, notice


def of_run() -> None:
    run = desk().run
    if run and run["stale"] and not desk().jobs.running:
        with notice(
            _("The predictions are stale: transfers or findings have changed since the last analysis."),
            "warning",
        ):
            job_bar.analyse_button(main=False)
    elif run and run.get("basis") not in (None, "labels"):
        notice(desk().language.message(run["notes"][0]))


def of_totals() -> None:
    if count := desk().summary["rejected_rows"]:
        with notice(
            _("{count:,} [row|rows] couldn't be read, and [is|are] in no total.", count=count), "warning"
        ):
            button(_("Evidence"), "/evidence")


def no_run() -> None:
    advice = _(
        "An analysis predicts each account's role, and says why. "
        "It works without known roles, and better with a few."
    )
    with empty("insights", _("Not analysed yet"), advice):
        job_bar.analyse_button()
