"""Draws a scene of the network as an ECharts graph."""

from typing import Any

from nicegui import ui

from upline.graph.views.scenes import Scene
from upline.reports.drawing import ACROSS, Arrow, Drawing, Node
from upline.reports.languages import money
from upline.web import charts
from upline.web.desk import _, desk
from upline.web.widgets import box, text

_MARGIN = 45


def show(scene: Scene, drawing: Drawing, stressed: list[str]) -> ui.echart:
    """The chart's first nodes and edges are the drawing's, in the same order."""
    place = {node.party: number for number, node in enumerate(drawing.nodes)}
    nodes = [_node(node, scene, node.party.account in stressed) for node in drawing.nodes]
    tiers = [_mark(-_MARGIN, tier.y, tier.name, tier.colour) for tier in drawing.tiers]
    corners = [_mark(-_MARGIN - ACROSS / 3, 0), _mark(drawing.width, drawing.height)]
    series = {
        "type": "graph",
        "data": nodes + tiers + corners,
        "links": [
            _edge(arrow, scene) | {"source": place[arrow.link.source], "target": place[arrow.link.target]}
            for arrow in drawing.arrows
        ],
        **dict.fromkeys(["left", "right", "top", "bottom"], 12),
        "preserveAspect": "contain",
        "roam": True,
        "roamTrigger": "global",
        "draggable": True,
        "nodeScaleRatio": 0.3,
        "scaleLimit": {"min": 0.4, "max": 12},
        "edgeSymbol": ["none", "arrow"],
        "label": charts.CAPTION
        | {
            "show": True,
            "fontSize": 11,
            "lineHeight": 13,
        },
        "labelLayout": {"hideOverlap": True},
        "emphasis": {"focus": "adjacency", "scale": False},
        "blur": {"lineStyle": {"opacity": 0.06}, "itemStyle": {"opacity": 0.3}, "label": {"opacity": 0.4}},
    }
    return charts.chart({"backgroundColor": "#fff", "series": [series]}, None).style(
        f"min-height: {max(480, 0.75 * drawing.height):.0f}px"
    )


def key() -> None:
    with box("line"):
        text(_("Finding"), "role found").style("--role: #66758a")
        text(_("Prediction"), "role predicted").style("--role: #66758a")


def _node(node: Node, scene: Scene, stressed: bool) -> dict[str, Any]:
    style: dict[str, Any] = {"color": node.colour, "borderColor": node.colour, "borderWidth": 1.5}
    if node.party in scene.sizes:
        size = _("{count:,} [account|accounts]", count=scene.sizes[node.party])
        shape: dict[str, Any] = {
            "symbol": "roundRect",
            "symbolSize": [38, 20],
            "tip": f"{size}\n{desk().language.role(node.party.role)}",
        }
        style |= {"color": _paler(node.colour), "borderWidth": 1}
    else:
        profile = scene.profiles[node.party]
        lines = profile["name"], profile["account"], desk().language.role(node.party.role)
        shape = {"symbolSize": 2 * node.radius, "tip": "\n".join(filter(None, lines))}
        if not node.found:
            style |= {"color": _paler(node.colour), "borderType": [3, 2] if node.party.role else "solid"}
    if stressed:
        style |= {"shadowColor": node.colour, "shadowBlur": 14}
    label = {
        "fontWeight": "bold" if stressed else "normal",
        "position": "top" if node.caption_above else "bottom",
    }
    return shape | {
        "x": node.x,
        "y": node.y,
        "caption": "\n".join(node.caption),
        "itemStyle": style,
        "label": label,
    }


def _edge(arrow: Arrow, scene: Scene) -> dict[str, Any]:
    ends = " → ".join(node.caption[0] for node in (arrow.source, arrow.target))
    transfers = _("{count:,} [transfer|transfers]", count=arrow.link.transfers)
    return {
        "tip": f"{ends}\n{money(arrow.link.amount, scene.currency)}\n{transfers}",
        "symbolSize": 6 + arrow.width,
        "lineStyle": {
            "width": arrow.width,
            "color": arrow.source.colour,
            "opacity": 0.45,
            "curveness": arrow.bend,
        },
    }


def _mark(x: float, y: float, words: str = "", colour: str = "") -> dict[str, Any]:
    """Words that move with the drawing."""
    label = {"position": "inside", "color": colour, "fontSize": 13, "fontWeight": 500}
    unseen = {
        "symbolSize": 0,
        "draggable": False,
        "blur": {"label": {"opacity": 1}},
        "emphasis": {"disabled": True},
    }
    return {"x": x, "y": y, "caption": words, "label": label} | unseen


def _paler(colour: str) -> str:
    return "#" + "".join(f"{round(int(colour[i : i + 2], 16) * 0.2 + 204):02x}" for i in (1, 3, 5))
