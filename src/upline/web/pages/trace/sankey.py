"""The first hops of a trace, as a Sankey diagram."""

from typing import Any

import pandas as pd
from nicegui import ui

from upline.graph.database import Row
from upline.reports.drawing import caption_of
from upline.reports.languages import money
from upline.reports.palette import NO_ROLE
from upline.reports.wording import records
from upline.tracing.trail import OTHERS
from upline.web import charts
from upline.web.desk import _, desk, link
from upline.web.widgets import card

HOPS, WIDEST, TRICKLE = 4, 7, 0.01
_Place = tuple[int, str]  # a hop, and an account reached by it


def show(traced: pd.DataFrame, profiles: dict[str, Row], backward: bool) -> None:
    def ends(flow: Row) -> tuple[_Place, _Place]:
        return (flow["hop"] - (not backward), flow["source"]), (flow["hop"] - backward, flow["target"])

    def open_account(kind: str, at: int) -> None:
        if kind == "node" and places[at][1] in profiles:
            ui.navigate.to(link("/account", id=places[at][1]))

    flows = _without_trickles(traced, backward)
    places = list(dict.fromkeys(place for flow in flows for place in ends(flow)))
    last, currency = max(hop for hop, _account in places), flows[0]["currency"]
    nodes: list[Row] = []
    for place in places:
        amount = max(sum(flow["amount"] for flow in flows if ends(flow)[side] == place) for side in (0, 1))
        depth = last - place[0] if backward else place[0]
        nodes.append(
            _node(profiles.get(place[1]), amount, currency) | {"name": str(len(nodes)), "depth": depth}
        )
    links = [
        dict(zip(("source", "target"), (str(places.index(end)) for end in ends(flow)), strict=True))
        | {"value": flow["amount"], "tip": _traced(flow["amount"], currency)}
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
            nodes, links, 440, left=4, right=135, nodeGap=26, label=label, top=16, bottom=16
        )
    charts.on_pick(chart, "click", open_account)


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
        _traced(amount, currency),
    )
    return {
        "caption": f"{caption_of(profile)[0]}\n{language.role(profile['role'])} · {language.roughly(amount)}",
        "tip": "\n".join(filter(None, lines)),
        "itemStyle": {"color": desk().colour(profile["role"])},
    }


def _without_trickles(flows: pd.DataFrame, backward: bool) -> list[Row]:
    """Accounts that got next to nothing at a hop join that hop's other accounts."""
    near, far = ("target", "source") if backward else ("source", "target")
    reached = flows.groupby(["hop", far])["amount"].sum()
    small = reached.index[reached < TRICKLE * reached[1].sum()]
    pooled = {
        end: flows[end].mask(pd.MultiIndex.from_arrays([flows["hop"] - back, flows[end]]).isin(small), OTHERS)
        for end, back in ((near, 1), (far, 0))
    }
    return records(
        flows.assign(**pooled).groupby(["hop", "source", "target", "currency"], as_index=False).sum()
    )


def decimals(largest: float, currency: str) -> int:
    """Traced amounts are shares of transfers, with more digits than mean anything. Exports keep them all."""
    total = next(total["amount"] for total in desk().summary["totals"] if total["currency"] == currency)
    return 2 if largest >= 100 or total.as_tuple().exponent >= -2 else 6


def _traced(amount: float, currency: str) -> str:
    return money(round(amount, decimals(amount, currency)), currency)
