"""Where an account's money went, or where it came from."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from upline.reports.wording import filled, records
from upline.web.desk import _, desk, go
from upline.web.exports import export_button
from upline.web.pages.trace import sankey
from upline.web.tables import Table
from upline.web.widgets import box, button, card, choice, empty, field, later, notice, text, title

METHODS = "pro-rata", "fifo", "lifo", "libr"


def show() -> None:
    case, query = desk().case, desk().query
    title(_("Trace"), _("Follow money hop by hop, to where it still is or to where the evidence ends."))
    _form()
    account, method = query.get("account"), query.get("method", METHODS[0])
    if not account:
        with card():
            empty(
                "alt_route",
                _("Whose money?"),
                _(
                    "Give the account of a victim or a suspect above, or choose "
                    "Trace on any account or transfer."
                ),
            )
        if desk().run:
            _requests(
                case.requests,
                _("Ranked by the money that suspects paid into accounts that we can't see into."),
            )
        return
    chosen: dict[str, Any] = {"backward": "backward" in query} | {
        end: query.get(end) for end in ("since", "until")
    }
    if transfer := query.get("transfer"):
        with notice(_("Only one transfer is traced (file:row {place}).", place=transfer)):
            button(_("Trace all"), desk().here(transfer=None))

    def fetch() -> tuple[pd.DataFrame, pd.DataFrame]:
        flows = case.trace_flows(
            account, method, hops=sankey.HOPS, widest=sankey.WIDEST, transfers=transfer, **chosen
        )
        return flows, case.profiles(list({*flows["source"], *flows["target"]}))

    def draw(found: tuple[pd.DataFrame, pd.DataFrame]) -> None:
        for _currency, flows in found[0].groupby("currency"):
            sankey.show(flows, {row["account"]: row for row in records(found[1])}, chosen["backward"])
        _side_by_side(lambda: case.trace(account, "all", transfers=transfer, **chosen), chosen["backward"])
        if not transfer:
            _requests(
                lambda: case.requests(account, method, **chosen),
                _("Ranked by the traced money that we lose sight of."),
            )

    later(fetch, draw, 420)


def _form() -> None:
    def trace() -> None:
        asked = {name: control.value for name, control in controls.items()}
        same = all((asked[name] or None) == query.get(name) for name in ("account", "backward"))
        go(**asked, transfer=query.get("transfer") if same else None)

    query, methods = desk().query, {method: desk().wording.heading(method) for method in METHODS}
    with box("line form"):
        controls = {
            "account": field(_("Account"), query.get("account")).classes("grow").on("keydown.enter", trace),
            "backward": choice(
                _("Direction"),
                {"": _("Where it went"), "1": _("Where it came from")},
                "1" * ("backward" in query),
            ),
            "method": choice(
                _("Method"), methods, query.get("method") if query.get("method") in methods else METHODS[0]
            ).classes("number"),
            "since": field(_("From"), query.get("since"), "date"),
            "until": field(_("To"), query.get("until"), "date"),
        }
        button(_("Trace"), trace, main=True)


def _rounded(table: pd.DataFrame, amounts: list[str]) -> pd.DataFrame:
    """Without the rows that round to nothing."""
    largest = table[amounts].max(axis="columns").groupby(table["currency"]).transform("max")
    rounded = table.assign(
        **{name: list(map(round, table[name], largest.map(sankey.decimals))) for name in amounts}
    )
    return rounded[rounded[amounts].gt(0).any(axis="columns")]


def _side_by_side(fetch: Callable[[], pd.DataFrame], backward: bool) -> None:
    def draw(held: pd.DataFrame) -> None:
        methods = [method for method in METHODS if method in held]
        table = Table(
            _rounded(held, methods),
            filled(held, ["account", "name", "role", *methods, "currency", "ends"]),
            rows=10,
        )
        text(
            _(
                "Money in an account mixes, so which part moved on is a convention. "
                "An amount that all methods agree on is the safest to cite."
            ),
            "hint",
        )
        with tools:
            table.search_box()
            export_button("trace", lambda: held)

    with card(
        _("The methods side by side"),
        _("How much each account supplied.") if backward else _("How much of it each account is left with."),
    ) as tools:
        later(fetch, draw, 300)


def _requests(fetch: Callable[[], pd.DataFrame], hint: str) -> None:
    def draw(requests: pd.DataFrame) -> None:
        shown = filled(
            requests, ["account", "name", "bank", "amount", "currency", "since", "until", "request"]
        )
        Table(
            _rounded(requests, ["amount"]),
            shown,
            rows=10,
            nothing=_("None: we can see into every account that this money reached."),
        )
        with tools:
            export_button("requests", lambda: requests)

    with card(_("Statements to request"), hint) as tools:
        later(fetch, draw, 160)
