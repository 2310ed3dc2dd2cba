"""The ranked leads, the accounts to check, what the last run changed, and people's findings."""

from collections.abc import Callable

import pandas as pd

from upline.graph.database import Row
from upline.reports.palette import is_lawful
from upline.reports.wording import filled, with_times
from upline.web import findings, standing
from upline.web.desk import _, desk, go
from upline.web.tables import Table
from upline.web.widgets import button, card, choice, currency_choice, heading, later, tabs


def show() -> None:
    case = desk().case
    with heading(
        _("Suspects"), _("A prediction is a lead, not proof. Open an account to see why it is listed.")
    ):
        button(_("Import known roles"), findings.ask_for_file, "upload_file")
    standing.of_run()
    names = {
        "ranked": _("Ranked"),
        "check": _("To check"),
        "changed": _("What changed"),
        "findings": _("Findings"),
    }
    view, role = tabs("view", names), desk().query.get("role")
    if view == "findings":
        later(case.labels, _findings, 300)
    elif not desk().run:
        with card():
            standing.no_run()
    elif view == "ranked":
        later(lambda: (case.suspects(role), case.turnover()), lambda found: _ranked(*found), 520)
    elif view == "check":
        later(case.to_check, _to_check, 420)
    else:
        later(case.role_changes, _changed, 300)


def _review() -> dict[str, Callable[[Row], None]]:
    return {_("Review"): lambda row: findings.ask(row["account"])}


def _ranked(suspects: pd.DataFrame, turnover: pd.DataFrame) -> None:
    name = _("{count:,} predicted [account|accounts]", count=len(suspects))
    with card(name, _("The rarest role comes first, and within it the highest score.")) as tools:
        with tools:
            _role_choice()
            currency = currency_choice()
        sums = turnover.loc[turnover["currency"] == currency, ["account", "received", "paid", "currency"]]
        suspects = suspects.merge(sums, on="account", how="left")
        suspects.insert(0, "rank", range(1, len(suspects) + 1))
        table = Table(
            suspects,
            [
                "rank",
                *filled(suspects, ["account", "name"]),
                "predicted_role",
                "role_score",
                "known_role",
                "received",
                "paid",
            ],
            {"rank": "#"}
            | {side: f"{desk().wording.heading(side)} {currency}" for side in ("received", "paid")},
            actions=_review(),
            nothing=_(
                "The analysis names nobody for this. Record the roles that you know, and analyse again."
            ),
        )
        table.add_tools(tools, "suspects")


def _role_choice() -> None:
    run, chosen = desk().run, desk().query.get("role", "")
    roles = {
        role: f"{desk().language.role(role)} ({run['predicted'][role]:,})"
        for role in desk().colours
        if role in run["roles"]
    }
    options = {"": _("All ring roles")} | {role: roles[role] for role in sorted(roles, key=is_lawful)}
    choice("", options, chosen if chosen in options else "", on_change=lambda event: go(role=event.value))


def _to_check(accounts: pd.DataFrame) -> None:
    lists = {
        "looks wrong": (
            _("Findings that the model doubts"),
            _("Judged without their own label, these accounts look like another role."),
        ),
        "would teach": (
            _("Accounts that would teach the most"),
            _("Find out who these are, record it, and analyse again. Each leaves the list once recorded."),
        ),
    }
    for reason, (name, hint) in lists.items():
        rows = accounts[accounts["reason"] == reason]
        shown = (
            ["known_role", "likeliest_role", "role_score"]
            if reason == "looks wrong"
            else ["likeliest_role", "role_score", "rival_role", "rival_score"]
        )
        with card(name, hint):
            Table(
                rows,
                [*filled(rows, ["account", "name"]), *shown],
                actions=_review(),
                rows=10,
                nothing=_("None."),
            )


def _changed(changes: pd.DataFrame) -> None:
    changes = changes.assign(role_score=changes["role_score"].where(changes["predicted_role"].notna()))
    hint = _("Where a prediction is blank, that analysis named no role.")
    with card(_("Predictions that changed in the last analysis"), hint) as tools:
        is_first = not desk().run.get("previous")
        table = Table(
            changes.head(0) if is_first else changes,
            [
                *filled(changes, ["account", "name"]),
                "previous_role",
                "predicted_role",
                "role_score",
                "known_role",
            ],
            actions=_review(),
            nothing=_("This is the first analysis. After the next one, the changes appear here.")
            if is_first
            else _("No prediction changed."),
        )
        table.add_tools(tools, "changes")


def _findings(labels: pd.DataFrame) -> None:
    labels = with_times(labels, "at", "retired").rename(columns={"role": "known_role"})
    labels = labels.sort_values("at", ascending=False, kind="stable")
    with card(
        _("What people have recorded"), _("A finding is replaced by a later one, and never erased.")
    ) as tools:
        table = Table(
            labels,
            filled(labels),
            actions=_review(),
            nothing=_("No roles are known yet. Review an account, or import a list."),
        )
        table.add_tools(tools, "findings")
