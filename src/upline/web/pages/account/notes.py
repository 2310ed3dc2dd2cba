"""What people have recorded about an account: findings and notes."""

import pandas as pd

from upline.graph.database import Row
from upline.reports.wording import records
from upline.web.desk import _, act, desk
from upline.web.widgets import box, button, card, dialog, field, later, role_chip, text


def findings(account: str) -> None:
    def draw(labels: pd.DataFrame) -> None:
        for label in records(labels):
            with box("entry retired" if label["retired"] else "entry"):
                with box("line"):
                    role_chip(label["role"], found=True)
                    _signature(label, replaced=bool(label["retired"]))
                if label["reason"]:
                    text(label["reason"], "prose")
        if labels.empty:
            text(_("Nobody has confirmed a role yet."), "hint")

    case = desk().case
    with card(_("Findings")):
        later(lambda: case.labels(account), draw, 30)


def show(account: str) -> None:
    def draw(notes: pd.DataFrame) -> None:
        for note in records(notes):
            with box("entry retired" if note["superseded"] else "entry"):
                with box("line"):
                    _signature(note, replaced=bool(note["superseded"]))
                    if not note["superseded"]:
                        with box("action", "button").on("click", lambda note=note: _revise(note), []):
                            text(_("Revise"))
                text(note["text"], "prose")

    case = desk().case
    with card(_("Notes")):
        typed = field(_("New note"), kind="textarea").props("rows=2")
        with box("line end"):
            button(
                _("Add the note"),
                lambda: act(lambda: case.note(account, typed.value), lambda _id: desk().redraw()),
            )
        later(lambda: case.notes(account), draw, 30)


def _signature(entry: Row, replaced: bool) -> None:
    parts = [entry["author"], desk().wording.time(entry["at"])[:16], *[_("replaced")] * replaced]
    text(" · ".join(parts), "hint grow")


def _revise(note: Row) -> None:
    def saved(_id: str) -> None:
        asked.close()
        desk().redraw()

    case = desk().case
    with dialog(_("Revise the note"), _("The earlier text stays in the history.")) as asked:
        typed = field(_("Note"), note["text"], "textarea")
        with box("line end"):
            button(
                _("Save"),
                lambda: act(lambda: case.note(note["account"], typed.value, replaces=note["note"]), saved),
                main=True,
            )
