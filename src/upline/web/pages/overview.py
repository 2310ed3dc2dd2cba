"""The ring at a glance, and how far to trust the current run."""

from typing import Any

import pandas as pd

from upline.reports.languages import money
from upline.reports.palette import is_lawful
from upline.reports.wording import by_tier, filled, records
from upline.web import charts, job_bar, standing
from upline.web.desk import _, desk, go, link
from upline.web.tables import Table
from upline.web.widgets import box, card, choice, currency_choice, empty, figure, heading, later, text


def show() -> None:
    case, summary = desk().case, desk().summary
    with heading(_("Overview")):
        currency, roles = currency_choice(), _roles_drawn()
        if desk().run and not desk().run["stale"]:
            job_bar.analyse_button(main=False)
    standing.of_run()
    standing.of_totals()
    _figures(summary, currency)
    with box("with-side"):
        hint = _("Payers are on the left, and payees on the right. Roles are findings, or else predictions.")
        with card(_("Money between roles"), hint):
            later(
                case.role_flows,
                lambda flows: _between_roles(flows[flows["currency"] == currency], roles),
                300,
            )
        _run()
    with card(_("Money over time"), _("What the accounts of each role received.")):
        later(case.timeline, lambda steps: _over_time(steps[steps["currency"] == currency], roles), 240)


def _roles_drawn() -> dict[str | None, str]:
    """With their colours. Wages and shopping would dwarf a ring's own money, so at first they are out."""
    held = {row["role"] for row in desk().summary["roles"]}
    ring = {role: colour for role, colour in desk().colours.items() if role in held and not is_lawful(role)}
    if len(ring) < 2:
        return desk().colours
    everyone = "1" * ("everyone" in desk().query)
    options = {"": _("Ring roles only"), "1": _("All accounts")}
    choice("", options, everyone, on_change=lambda event: go(everyone=event.value))
    return desk().colours if everyone else ring


def _figures(summary: dict[str, Any], currency: str) -> None:
    total = next(total for total in summary["totals"] if total["currency"] == currency)
    ring = [row for row in summary["roles"] if not is_lawful(row["role"])]
    found, predicted = (sum(row[kind] for row in ring) for kind in ("found", "predicted"))
    with box("card figures"):
        figure(
            _("Money moved"), f"{desk().language.roughly(total['amount'])} {currency}", money(total["amount"])
        )
        figure(
            _("Transfers"),
            f"{summary['transfers']:,}",
            _("from {count:,} [file|files]", count=summary["files"]),
        )
        figure(
            _("Accounts"),
            f"{summary['accounts']:,}",
            _("{count:,} with a finding", count=summary["labelled"]),
        )
        figure(
            _("With a ring role"),
            f"{found + predicted:,}",
            _("{found:,} found, {predicted:,} more predicted", found=found, predicted=predicted),
        )


def _between_roles(flows: pd.DataFrame, roles: dict[str | None, str]) -> None:
    rows = [
        row
        for row in records(flows)
        if row["amount"] and {row["source_role"], row["target_role"]} <= set(roles)
    ]
    if not (rows and desk().summary["roles"]):
        empty(
            "swap_horiz",
            _("No money between ring roles"),
            _("Once more accounts have roles, this shows who pays whom."),
        )
        return
    nodes: dict[tuple[str, str | None], dict[str, Any]] = {}
    language = desk().language
    for end, side in ("source_role", "left"), ("target_role", "right"):
        for role, colour in roles.items():
            if amount := sum(row["amount"] for row in rows if row[end] == role):
                words = {
                    "caption": f"{language.role(role)}  {language.roughly(amount)}",
                    "tip": money(amount, rows[0]["currency"]),
                }
                nodes[end, role] = words | {
                    "name": str(len(nodes)),
                    "itemStyle": {"color": colour},
                    "label": {"position": side},
                }
    links = [
        {
            "source": nodes["source_role", row["source_role"]]["name"],
            "target": nodes["target_role", row["target_role"]]["name"],
            "value": float(row["amount"]),
            "tip": " → ".join(language.role(row[end]) for end in ("source_role", "target_role"))
            + f"\n{money(row['amount'], row['currency'])}",
        }
        for row in rows
    ]
    charts.sankey(list(nodes.values()), links, 320, left=125, right=125, layoutIterations=0)


def _over_time(steps: pd.DataFrame, roles: dict[str | None, str]) -> None:
    bars = [
        (
            desk().language.role(role),
            colour,
            steps[steps["role"] == role if role else steps["role"].isna()],
            1,
        )
        for role, colour in roles.items()
    ]
    charts.timeline(steps, [bar for bar in bars if len(bar[2])], 240)


def _run() -> None:
    if not (run := desk().run):
        with card():
            standing.no_run()
        return
    made = _(
        "Model {model}, run by {author} on {time}",
        model=run["model"],
        author=run["author"],
        time=desk().wording.time(run["at"])[:16],
    )
    with card(_("How far to trust the predictions"), made):
        trust = by_tier(pd.DataFrame(run["trust"]), desk().colours)
        trust["accounts"] = trust["role"].map(run["predicted"])
        Table(
            trust,
            filled(trust, ["role", "accounts", "precision", "recall"]),
            {"accounts": _("Predicted")},
            links={"accounts": lambda row: link("/suspects", role=row["role"])},
        )
        notes = [desk().language.message(note) for note in run["notes"]]
        if trust["recall"].notna().any():
            notes.insert(
                0,
                _(
                    "Precision is how many of those named hold the role; recall, "
                    "how many of its holders are named."
                ),
            )
        text(" ".join(notes), "hint")
