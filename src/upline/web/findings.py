"""Where a person confirms or corrects a role."""

import pandas as pd
from nicegui import ui

from upline.graph.database import Row
from upline.reports.palette import BUILT_IN_ROLES
from upline.web.desk import _, act, desk
from upline.web.dropping import drop_zone
from upline.web.uploads import Batch
from upline.web.widgets import box, button, choice, dialog, field, later, role_chip, text


def ask(account: str) -> None:
    case = desk().case
    with dialog(_("Confirm or correct the role"), account) as asked:
        later(lambda: case.account(account), lambda profile: _form(profile, asked), 220)


def _form(profile: Row, asked: ui.dialog) -> None:
    async def save() -> None:
        main.error = None if main.value else _("Choose a role.")
        reason.error = None if reason.value.strip() else _("Say what this finding rests on.")
        if not (main.error or reason.error):
            labels = pd.DataFrame({"account": profile["account"], "role": [main.value, *others.value]})
            await act(lambda: case.label(labels, reason=reason.value.strip()), lambda _counts: _saved(asked))

    case, known = desk().case, profile["known_roles"] or []
    if profile["predicted_role"]:
        with box("line"):
            text(_("The model predicts"), "hint")
            role_chip(profile["predicted_role"], found=False)
    main = choice(
        _("Role"),
        _roles(),
        next(iter(known), profile["predicted_role"]),
        with_input=True,
        new_value_mode="add-unique",
    )
    others = choice(_("Other roles, if any"), _roles(), known[1:], multiple=True)
    reason = field(_("Reason"), kind="textarea").props("rows=3")
    for control in main, reason:
        control.props("hide-bottom-space")
    text(
        _("It is recorded under your name and replaces any earlier finding, which stays in the history."),
        "hint",
    )
    with box("line end"):
        button(_("Cancel"), asked.close)
        button(_("Record the finding"), save, main=True)


def _roles() -> dict[str, str]:
    in_use = [role for role in desk().colours if role]
    usual = [role for role in BUILT_IN_ROLES if role not in map(str.lower, in_use)]
    return {role: desk().language.role(role) for role in [*in_use, *usual]}


def _saved(asked: ui.dialog) -> None:
    asked.close()
    ui.notify(_("Recorded. The next analysis learns from it."), type="positive")
    desk().redraw()


def ask_for_file() -> None:
    def label(batch: Batch) -> None:
        try:
            for path in batch.files.values():
                case.label(path)
        finally:
            batch.discard()

    case = desk().case
    with dialog(_("Import known roles"), _("They replace earlier findings on the same accounts.")) as asked:
        drop_zone(
            _("Drop a file here, or click to choose one"),
            _("CSV or Excel, with the columns account and role."),
            lambda batch: act(lambda: label(batch), lambda _done: _saved(asked)),
            multiple=False,
        )
