"""Charts, as ECharts options. Captions and tips travel as data, and `workbench.js` shows them as text."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd
from nicegui import ui

from upline.reports.languages import UNITS, money
from upline.web.desk import desk

INK, FAINT, RULE = "#1d2939", "#667085", "#eaecf0"
CAPTION = {
    ":formatter": "item => item.data.caption",
    "color": INK,
    "fontSize": 12,
    "textBorderColor": "#fff",
    "textBorderWidth": 3,
}
_FONT = 'Roboto, "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif'
_STEPS = {
    "day": ("D", "%Y-%m-%d"),
    "week": ("W-MON", "%Y-%m-%d"),
    "month": ("MS", "%Y-%m"),
    "year": ("YS", "%Y"),
}


def chart(options: dict[str, Any], height: int | None, trigger: str = "item") -> ui.echart:
    tip = {"trigger": trigger, "confine": True, ":formatter": "upline.tip", "className": "tip"}
    common = {"animation": False, "textStyle": {"fontFamily": _FONT}, "tooltip": tip}
    return ui.echart(common | options, renderer="svg").style(f"height: {height}px" if height else "")


def on_pick(drawn: ui.echart, event: str, picked: Callable[[str, int], Any]) -> None:
    """Calls `picked` with "node" or "edge", and its place in the data."""
    drawn.on(
        f"chart:{event}",
        lambda e: picked(e.args.get("dataType"), e.args["dataIndex"]),
        js_handler="e => emit({dataType: e.dataType, dataIndex: e.dataIndex})",
    )


def sankey(
    nodes: Sequence[Mapping[str, Any]], links: Sequence[Mapping[str, Any]], height: int, **more: Any
) -> ui.echart:
    series = {
        "type": "sankey",
        "data": list(nodes),
        "links": list(links),
        "nodeWidth": 10,
        "nodeGap": 14,
        "top": 10,
        "bottom": 14,
        "draggable": False,
        "label": CAPTION,
        "itemStyle": {"borderRadius": 2},
        "lineStyle": {"color": "source", "opacity": 0.28},
        "emphasis": {"focus": "adjacency"},
    }
    return chart({"series": [series | more]}, height)


def timeline(
    steps: pd.DataFrame, bars: Sequence[tuple[str, str, pd.DataFrame, int]], height: int
) -> ui.echart:
    """Stacked bars. Each of `bars` is a name, a colour, its rows of `steps`, and 1 for up or -1 for down."""
    frequency, spelling = _STEPS[steps["step"].iloc[0]]
    starts = pd.date_range(steps["start"].min(), steps["start"].max(), freq=frequency, unit="s")
    series = []
    for name, colour, rows, sign in bars:
        amounts = dict(zip(rows["start"], rows["amount"], strict=True))
        data = [_bar(name, amounts.get(start.date()), sign, steps["currency"].iloc[0]) for start in starts]
        series.append(
            {"type": "bar", "name": name, "stack": "all", "color": colour, "data": data, "barMaxWidth": 36}
        )
    units = json.dumps(UNITS[desk().language.code])
    options = {
        "grid": {"left": 4, "right": 8, "top": 36, "bottom": 4, "containLabel": True},
        "legend": {"type": "scroll", "top": 0, "left": 0, "icon": "circle", "itemWidth": 10, "itemGap": 16},
        "xAxis": {
            "type": "category",
            "data": list(starts.strftime(spelling)),
            "axisLabel": {"color": FAINT, "hideOverlap": True, "textMargin": [0, 18]},
            "axisLine": {"lineStyle": {"color": "#d0d5dd"}},
            "axisTick": {"show": False},
            "axisPointer": {"type": "shadow"},
        },
        "yAxis": {
            "axisLabel": {"color": FAINT, ":formatter": f"value => upline.roughly(value, {units})"},
            "splitLine": {"lineStyle": {"color": RULE}},
        },
        "series": series,
    }
    return chart(options, height, "axis")


def _bar(name: str, amount: Any, sign: int, currency: str) -> dict[str, Any] | None:
    return (
        None
        if amount is None
        else {"value": sign * float(amount), "tip": f"{name}: {money(amount, currency)}"}
    )
