"""The ring at a glance, and how far to trust the current run."""

from typing import Any

import pandas as pd

from upline.reports.languages import money
from upline.reports.palette import is_lawful
from upline.reports.wording import filled, records
from upline.web import charts, job_bar, standing
from upline.web.desk import _, desk, link
from upline.web.tables import Table
from upline.web.widgets import box, card, currency_choice, empty, figure, heading, later, text


def show() -> None:
    case, summary = desk().case, desk().summary
    with heading(_("Overview"), case.path.name):
        currency = currency_choice()
        if desk().run and not desk().run["stale"]:
            job_bar.analyse_button(main=False)
    standing.of_run()
    standing.of_totals()
    _figures(summary, currency)
    with box("with-side"):
        with card(
            _("Money between roles"),
            _("Payers are on the left, and payees on the right. Roles are findings, or else predictions."),
        ):
            later(case.role_flows, lambda flows: _between_roles(flows[flows["currency"] == currency]), 300)
        _run()
    with card(_("Money over time"), _("What the accounts of each role received.")):
        later(case.timeline, lambda steps: _over_time(steps[steps["currency"] == currency]), 240)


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
            _("{found:,} found, {predicted:,} predicted", found=found, predicted=predicted),
        )


def _between_roles(flows: pd.DataFrame) -> None:
    rows = [
        row
        for row in records(flows)
        if row["amount"] and any(_in_ring(row[end]) for end in ("source_role", "target_role"))
    ]
    if not rows:
        empty("swap_horiz", _("No ring roles yet"), _("Once accounts have roles, this shows who pays whom."))
        return
    nodes, language = {}, desk().language
    for end, side in ("source_role", "left"), ("target_role", "right"):
        for role, colour in desk().colours.items():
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
            "tip": f"{language.role(row['source_role'])} → {language.role(row['target_role'])}\n{money(row['amount'], row['currency'])}",
        }
        for row in rows
    ]
    charts.sankey(list(nodes.values()), links, 310, left=125, right=125, layoutIterations=0)


def _in_ring(role: str | None) -> bool:
    return role is not None and not is_lawful(role)


def _over_time(steps: pd.DataFrame) -> None:
    bars = [
        (
            desk().language.role(role),
            colour,
            steps[steps["role"] == role if role else steps["role"].isna()],
            1,
        )
        for role, colour in desk().colours.items()
    ]
    charts.timeline(steps, [bar for bar in bars if len(bar[2])], 240)


def _run() -> None:
    if not (run := desk().run):
        with card():
            standing.no_run()
        return
    made = _(
        "{model}, run by {author} on {time}",
        model=run["model"],
        author=run["author"],
        time=desk().wording.time(run["at"])[:16],
    )
    with card(_("How far to trust the predictions"), made):
        order = list(desk().colours)
        trust = pd.DataFrame(sorted(run["trust"], key=lambda row: order.index(row["role"])))
        trust["accounts"] = trust["role"].map(run["predicted"])
        Table(
            trust,
            filled(trust, ["role", "accounts", "precision", "recall"]),
            links={"accounts": lambda row: link("/suspects", role=row["role"])},
        )
        notes = [desk().language.message(note) for note in run["notes"]]
        if trust["recall"].notna().any():
            notes.insert(
                0,
                _(
                    "Precision is how many of those named hold the role; recall, how many of its holders are named."
                ),
            )
        text(" ".join(notes), "hint")
