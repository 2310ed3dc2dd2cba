"""Downloads the case report."""

import re

from nicegui import ui

from upline.reports.languages import NAMES
from upline.web import standing
from upline.web.desk import _, act, desk
from upline.web.widgets import box, button, card, choice, field, text, title

_TOPS = 0, 10, 20, 50, 100


def show() -> None:
    async def download(suffix: str) -> None:
        named = [account.strip() for account in re.split(r"[\n,;，；、]", accounts.value) if account.strip()]
        await act(
            lambda: case.report_file(suffix, named, language=language.value, top=top.value),
            lambda content: ui.download.content(content, f"{case.path.name}-report.{suffix}"),
        )

    case = desk().case
    title(_("Report"), _("One printable file that opens anywhere, and a workbook with the same figures."))
    standing.of_run()
    with box("halves top-aligned"):
        with card(
            _("Dossiers"), _("Name the accounts, one on each line, or leave this empty for the top suspects.")
        ):
            accounts = field(
                _("Account numbers"), "\n".join(desk().query.getlist("account")), "textarea"
            ).props("rows=4")
            with box("line"):
                top = choice(_("Top suspects"), {count: str(count) for count in _TOPS}, 20)
                language = choice(_("Language"), NAMES, desk().language.code)
            with box("line"):
                button(_("Download the report"), lambda: download("html"), "description", main=True)
                button(_("Download the workbook"), lambda: download("xlsx"), "table_view")
        _contents()


def _contents() -> None:
    parts = {
        _("Facts"): _(
            "What the files show: totals, each file's hash, what was left out, and each account's dealings."
        ),
        _("Findings"): _("What people recorded: roles, notes and rulings, each with its author and time."),
        _("Predictions"): _(
            "What the model infers: roles with their reasons, the ring's "
            "structure, and the measured accuracy."
        ),
    }
    with card(_("Three kinds of statement, kept apart")):
        for name, words in parts.items():
            with box("entry"):
                text(name, "strong")
                text(words, "hint")
