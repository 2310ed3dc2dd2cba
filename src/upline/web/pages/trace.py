"""Where an account's money went, or where it came from."""

from typing import Any

import pandas as pd
from nicegui import ui

from upline.graph.database import Row
from upline.reports.drawing import caption_of
from upline.reports.languages import money
from upline.reports.palette import NO_ROLE
from upline.reports.wording import filled, records
from upline.web import charts
from upline.web.desk import _, desk, go, link
from upline.web.exports import export_button
from upline.web.tables import Table
from upline.web.widgets import box, button, card, choice, empty, field, later, notice, text, title

METHODS = "pro-rata", "fifo", "lifo", "libr"
HOPS, WIDEST = 4, 6
_Place = tuple[int, str]  # a hop, and an account reached by it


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
                    "Give the account of a victim or a suspect above, or choose Trace on any account or transfer."
                ),
            )
        if desk().run:
            _requests(
                lambda: case.requests(),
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
        flows = case.trace_flows(account, method, hops=HOPS, widest=WIDEST, transfers=transfer, **chosen)
        return flows, case.profiles(list({*flows["source"], *flows["target"]}))

    def draw(found: tuple[pd.DataFrame, pd.DataFrame]) -> None:
        for _currency, flows in found[0].groupby("currency"):
            _sankey(records(flows), {row["account"]: row for row in records(found[1])}, chosen["backward"])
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


def _sankey(flows: list[Row], profiles: dict[str, Row], backward: bool) -> None:
    def ends(flow: Row) -> tuple[_Place, _Place]:
        return (flow["hop"] - (not backward), flow["source"]), (flow["hop"] - backward, flow["target"])

    places = list(dict.fromkeys(place for flow in flows for place in ends(flow)))
    last, currency = max(hop for hop, _account in places), flows[0]["currency"]
    nodes = []
    for place in places:
        amount = max(sum(flow["amount"] for flow in flows if ends(flow)[side] == place) for side in (0, 1))
        depth = last - place[0] if backward else place[0]
        nodes.append(
            _node(profiles.get(place[1]), amount, currency) | {"name": str(len(nodes)), "depth": depth}
        )
    links = [
        dict(zip(("source", "target"), (str(places.index(end)) for end in ends(flow)), strict=True))
        | {"value": flow["amount"], "tip": money(flow["amount"], currency)}
        for flow in flows
    ]
    total = money(round(sum(flow["amount"] for flow in flows if flow["hop"] == 1), 9), currency)
    name = _("Where {amount} came from", amount=total) if backward else _("Where {amount} went", amount=total)
    with card(
        name,
        _(
            "The first {count} hops, with the largest accounts of each. Click an account to open it.",
            count=HOPS,
        ),
    ):
        label = charts.CAPTION | {"fontSize": 11, "lineHeight": 13}
        chart = charts.sankey(
            nodes, links, 440, left=4, right=120, nodeGap=26, label=label, top=16, bottom=16
        )
    charts.on_pick(
        chart,
        "click",
        lambda kind, at: (
            kind == "node"
            and places[at][1] in profiles
            and ui.navigate.to(link("/account", id=places[at][1]))
        ),
    )


def _node(profile: Row | None, amount: float, currency: str) -> dict[str, Any]:
    language = desk().language
    if profile is None:
        return {
            "caption": f"{_('Other accounts')}\n{language.roughly(amount)}",
            "itemStyle": {"color": NO_ROLE},
        }
    lines = (
        profile["name"],
        profile["account"],
        language.role(profile["role"]),
        money(round(amount, 9), currency),
    )
    return {
        "caption": f"{caption_of(profile)[0]}\n{language.role(profile['role'])} · {language.roughly(amount)}",
        "tip": "\n".join(filter(None, lines)),
        "itemStyle": {"color": desk().colour(profile["role"])},
    }


def _side_by_side(fetch: Any, backward: bool) -> None:
    def draw(held: pd.DataFrame) -> None:
        methods = [method for method in METHODS if method in held]
        held = held[held[methods].gt(0).any(axis="columns")]
        table = Table(held, filled(held, ["account", "name", "role", *methods, "currency", "ends"]), rows=10)
        text(
            _(
                "Money in an account mixes, so which part moved on is a convention. An amount that all methods agree on is the safest to cite."
            ),
            "hint",
        )
        with tools:
            table.search_box()
            export_button("trace", lambda: table.found)

    with card(
        _("The methods side by side"),
        _("How much each account supplied.") if backward else _("How much of it each account is left with."),
    ) as tools:
        later(fetch, draw, 300)


def _requests(fetch: Any, hint: str) -> None:
    def draw(requests: pd.DataFrame) -> None:
        shown = filled(
            requests, ["account", "name", "bank", "amount", "currency", "since", "until", "request"]
        )
        table = Table(
            requests,
            shown,
            rows=10,
            nothing=_("None: we can see into every account that this money reached."),
        )
        with tools:
            export_button("requests", lambda: table.found)

    with card(_("Statements to request"), hint) as tools:
        later(fetch, draw, 160)
