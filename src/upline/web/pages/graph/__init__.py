"""The network, a few accounts at a time."""

import pandas as pd
from nicegui import ui

from upline.errors import InputError
from upline.graph.views.scenes import Scene
from upline.reports.drawing import draw, main_links
from upline.web import charts
from upline.web.desk import _, act, complain, desk, go
from upline.web.pages.graph import details, paths, picture, steps
from upline.web.widgets import box, button, currency_choice, empty, field, heading, later, period_fields, text

MOST_OPENED = 40


def show() -> None:
    def fetch() -> Scene:
        if opened or shown:
            return case.neighbourhood(
                opened, shown=shown, hidden=hidden, currency=currency, each=each, **period
            )
        return case.ring_chart(currency=currency, **period)

    case, period, each = desk().case, desk().period, steps.each()
    opened, shown, hidden = (desk().query.getlist(name) for name in ("open", "show", "hide"))
    with heading(
        _("Graph"),
        _(
            "Click an account for its details, and double-click to expand it. "
            "Drag to move, and scroll to zoom."
        ),
    ):
        button(_("Find paths"), paths.ask, "route")
        tools = box("line")
    with box("line form"):
        typed = field(_("Add an account")).classes("grow")
        typed.on("keydown.enter", lambda: _add(typed.value))
        typed.props["placeholder"] = _("Number, card, name or ID, then Enter")
        currency = currency_choice()
        period_fields()
        if opened or shown:
            button(_("Start again"), "/graph", "restart_alt")
    if len(opened) > MOST_OPENED:
        raise InputError(
            _(
                "Up to {count} accounts can be expanded at once. Go back a step, or start again.",
                count=MOST_OPENED,
            )
        )
    later(fetch, lambda scene: _scene(scene, tools), 560)


def _scene(scene: Scene, tools: ui.element) -> None:
    with box("card scene"):
        if not scene.parties:
            empty(
                "hub",
                _("Nothing to draw yet"),
                _("Add an account above. After an analysis, the ring's chart appears here."),
            )
            return
        links = main_links(scene) if steps.is_ring_chart() else scene.links
        drawing = draw(
            scene,
            links,
            desk().colours | {p.role: desk().colour(p.role) for p in scene.parties},
            desk().language,
        )
        chart = picture.show(scene, drawing, desk().query.getlist("open") + desk().query.getlist("end"))
        picked = box("card picked")
        _foot(scene)
    charts.on_pick(chart, "click", lambda kind, at: details.show(picked, scene, drawing, kind, at))
    charts.on_pick(
        chart,
        "dblclick",
        lambda kind, at: (
            steps.expand(drawing.nodes[at].party) if kind == "node" and at < len(drawing.nodes) else None
        ),
    )
    with tools:
        button(_("Save as a picture"), lambda: _save(chart), "image")


def _foot(scene: Scene) -> None:
    with box("scene-foot"):
        picture.key()
        if scene.links and steps.is_ring_chart():
            text(_("The busiest accounts of each role, with their largest flows only."), "hint grow")
        elif scene.links:
            text(
                _(
                    "Arrows are sums of transfers, wider for more money. "
                    "Smaller counterparties are grouped by role."
                ),
                "hint grow",
            )
        else:
            text(
                _("No transfers in this currency and period. Widen the period, or expand an account."),
                "strong grow",
            )
        if hidden := desk().query.getlist("hide"):
            ui.link(_("Show {count:,} hidden", count=len(hidden)), desk().here(hide=None))


async def _add(words: str) -> None:
    def add(found: pd.DataFrame) -> None:
        if not (accounts := list(found["account"].dropna().unique())):
            return complain(_("No account matches. Try part of the number or of the name."))
        kind = "open" if len(accounts) == 1 else "show"
        go(**{kind: steps.adding(kind, *accounts)}, hide=steps.dropping("hide", *accounts))

    case = desk().case
    await act(lambda: case.query("find", {"text": words, "limit": MOST_OPENED}), add)


async def _save(chart: ui.echart) -> None:
    case, address = desk().case, desk().here()
    await act(
        lambda: case.note_export(f"graph.png ({address})"),
        lambda _done: ui.run_javascript(f"upline.savePicture({chart.id}, 'graph.png')"),
    )
