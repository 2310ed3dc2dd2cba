"""The report as one HTML file that needs nothing else, and runs no script."""

from math import hypot
from typing import Any

import jinja2
import pandas as pd

from upline.reports import waterfall
from upline.reports.case_report.contents import Contents
from upline.reports.drawing import Arrow, draw, main_links
from upline.reports.languages import Language, money, percent
from upline.reports.palette import case_colours, is_lawful
from upline.reports.wording import Wording, as_seen_by, by_tier, filled, records

_FLOWS = 10


def as_html(contents: Contents, language: Language) -> bytes:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    colours = case_colours(contents.summary)
    names: dict[str, Any] = {
        "_": language,
        "wording": Wording(language, contents.summary["timezone"]),
        "colours": colours,
        "run": contents.summary["run"],
        "drawn": lambda scene: draw(scene, main_links(scene), colours, language, shape=1),
        "steps": lambda reasons: waterfall.steps(reasons, language),
        "ring_flows": _largest_in_ring(contents.role_flows),
    }
    helpers = about, as_seen_by, by_tier, curve, filled, is_lawful, money, percent, records
    templates.globals.update(names | {helper.__name__: helper for helper in helpers} | vars(contents))
    return templates.get_template("report.html").render().encode()


def _largest_in_ring(flows: pd.DataFrame) -> pd.DataFrame:
    ends = flows[["source_role", "target_role"]].map(
        lambda role: isinstance(role, str) and not is_lawful(role)
    )
    largest = flows[ends.any(axis="columns")].sort_values("amount", ascending=False, kind="stable")
    return largest.groupby("currency").head(_FLOWS).sort_values("currency", kind="stable")


def about(table: pd.DataFrame, account: str) -> pd.DataFrame:
    return table[table["account"] == account]


def curve(arrow: Arrow) -> str:
    """An SVG path that bends to its left, and stops short of its target to leave room for the head."""
    start, end = arrow.source, arrow.target
    dx, dy = end.x - start.x, end.y - start.y
    x, y = (start.x + end.x) / 2 + dy * arrow.bend, (start.y + end.y) / 2 - dx * arrow.bend
    short = (end.radius + 9) / hypot(end.x - x, end.y - y)
    tip = f"{end.x + (x - end.x) * short:.1f} {end.y + (y - end.y) * short:.1f}"
    return f"M{start.x:.1f} {start.y:.1f}Q{x:.1f} {y:.1f} {tip}"
