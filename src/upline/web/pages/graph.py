"""The network, a few accounts at a time. Every step is in the address, so the browser's Back undoes it."""

from typing import Any

import pandas as pd
from nicegui import ui

from upline.errors import InputError
from upline.graph.views.scenes import Link, Party, Scene
from upline.reports.drawing import Drawing, draw, main_links
from upline.reports.languages import money
from upline.web import charts, scenes
from upline.web.desk import _, act, complain, desk, go, link
from upline.web.widgets import (
    account_link,
    box,
    button,
    currency_choice,
    dialog,
    empty,
    facts,
    field,
    heading,
    later,
    notice,
    period_fields,
    role_chip,
    text,
)

EACH, MOST_EACH, MOST_OPENED, MOST_PATHS = 8, 200, 40, 8


def show() -> None:
    case, query = desk().case, desk().query
    opened, shown, hidden = (query.getlist(name) for name in ("open", "show", "hide"))
    with heading(
        _("Graph"),
        _(
            "Click an account for its details, and double-click to expand it. "
            "Drag to move, and scroll to zoom."
        ),
    ):
        button(_("Find paths"), _ask_for_paths, "route")
        tools = box("line")
    with box("line form"):
        typed = field(_("Add an account")).classes("grow")
        typed.on("keydown.enter", lambda: _add(typed.value))
        typed.props["placeholder"] = _("Number, card, name or ID, then Enter")
        currency = currency_choice()
        if opened or shown:
            period_fields()
            button(_("Start again"), "/graph", "restart_alt")
    if len(opened) > MOST_OPENED:
        raise InputError(
            _(
                "Up to {count} accounts can be expanded at once. Go back a step, or start again.",
                count=MOST_OPENED,
            )
        )
    if opened or shown:
        period: dict[str, Any] = {name: query.get(name) for name in ("since", "until")}
        options: dict[str, Any] = period | {
            "shown": shown,
            "hidden": hidden,
            "currency": currency,
            "each": _each(),
        }
        later(
            lambda: case.neighbourhood(opened, **options),
            lambda scene: _scene(scene, scene.links, tools),
            560,
        )
    else:
        later(
            lambda: case.ring_chart(currency=currency),
            lambda scene: _scene(scene, main_links(scene), tools),
            560,
        )


def _each() -> int:
    asked = desk().query.get("each", "")
    return min(int(asked), MOST_EACH) if asked.isdecimal() and len(asked) < 9 else EACH


def _is_ring_chart() -> bool:
    return not {"open", "show"} & set(desk().query)


def _scene(scene: Scene, links: list[Link], tools: ui.element) -> None:
    with box("card scene"):
        if not scene.parties:
            empty(
                "hub",
                _("Nothing to draw yet"),
                _("Add an account above. After an analysis, the ring's chart appears here."),
            )
            return
        drawing = draw(
            scene,
            links,
            desk().colours | {p.role: desk().colour(p.role) for p in scene.parties},
            desk().language,
        )
        chart = scenes.show(scene, drawing, desk().query.getlist("open") + desk().query.getlist("end"))
        picked = box("card picked")
        _foot(scene)
    charts.on_pick(chart, "click", lambda kind, at: _pick(picked, scene, drawing, kind, at))
    charts.on_pick(
        chart,
        "dblclick",
        lambda kind, at: (
            _expand(drawing.nodes[at].party) if kind == "node" and at < len(drawing.nodes) else None
        ),
    )
    with tools:
        button(_("Save as a picture"), lambda: _save(chart), "image")


def _foot(scene: Scene) -> None:
    with box("scene-foot"):
        scenes.key()
        if _is_ring_chart():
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


def _pick(panel: ui.element, scene: Scene, drawing: Drawing, kind: str, at: int) -> None:
    with panel.clear():
        if kind == "edge":
            _about_link(drawing.arrows[at].link, scene)
        elif at < len(drawing.nodes):
            _about_party(drawing.nodes[at].party, scene)
        else:
            return
        ui.button(icon="close", color=None, on_click=panel.clear).props("flat round dense").classes("corner")


def _about_link(flow: Link, scene: Scene) -> None:
    text(money(flow.amount, scene.currency), "empty-name")
    payer, payee = (
        p.account or _("{count:,} [account|accounts]", count=scene.sizes[p])
        for p in (flow.source, flow.target)
    )
    facts({_("Payer"): payer, _("Payee"): payee, _("Transfers"): f"{flow.transfers:,}"})
    if flow.source.account and flow.target.account:
        period = {name: desk().query.get(name) for name in ("since", "until")}
        button(_("List their transfers"), link("/account", id=payer, other=payee, view="transfers", **period))


def _about_party(party: Party, scene: Scene) -> None:
    if not party.account:
        text(_("{count:,} [account|accounts]", count=scene.sizes[party]), "empty-name")
        text(desk().language.role(party.role), "hint")
        if party.of:
            button(_("Show more by name"), lambda: _expand(party), main=True)
        button(
            _("List them"), link("/account", id=party.of) if party.of else link("/suspects", role=party.role)
        )
        return
    profile = scene.profiles[party]
    with box():
        text(profile["name"] or party.account, "empty-name prose")
        account_link(party.account)
    if party.role:
        with box():
            role_chip(party.role, bool(profile["known_role"]))
    with box("line"):
        if party.account in desk().query.getlist("open"):
            button(
                _("Collapse"),
                lambda: go(open=_without("open", party.account), show=_with("show", party.account)),
            )
        else:
            button(_("Expand"), lambda: _expand(party), main=True)
        if not _is_ring_chart():
            button(_("Hide"), lambda: go(hide=_with("hide", party.account)))
        button(_("Trace"), link("/trace", account=party.account))


def _with(parameter: str, *accounts: Any) -> list[str]:
    return list(dict.fromkeys([*desk().query.getlist(parameter), *accounts]))


def _without(parameter: str, *accounts: Any) -> list[str]:
    return [account for account in desk().query.getlist(parameter) if account not in accounts]


def _expand(party: Party) -> None:
    if party.account:
        go(open=_with("open", party.account))
    elif party.of:
        go(each=_each() + EACH)


async def _add(words: str) -> None:
    def add(found: pd.DataFrame) -> None:
        if not (accounts := list(found["account"].dropna().unique())):
            return complain(_("No account matches. Try part of the number or of the name."))
        kind = "open" if len(accounts) == 1 else "show"
        go(**{kind: _with(kind, *accounts)}, hide=_without("hide", *accounts))

    case = desk().case
    await act(lambda: case.query("find", {"text": words, "limit": MOST_OPENED}), add)


def _ask_for_paths() -> None:
    def show_paths(steps: pd.DataFrame) -> None:
        if steps.empty:
            with outcome.clear():
                notice(
                    _(
                        "No chain of up to four transfers was found. "
                        "Try the other direction, or a wider period."
                    )
                )
            return
        asked.close()
        steps = steps[steps["path"] <= MOST_PATHS]
        ends = [steps["source"].iloc[0], steps["target"].iloc[-1]]
        go(show=list(dict.fromkeys([*steps["source"], *steps["target"]])), end=ends, open=None, hide=None)

    async def find() -> None:
        given = {"account": start.value, "other": end.value, "hops": 4} | {
            n: query.get(n) for n in ("since", "until")
        }
        await act(lambda: case.query("paths", given), show_paths)

    case, query = desk().case, desk().query
    hint = _("Draws the accounts on the shortest chains of transfers, each no earlier than the one before.")
    with dialog(_("Find paths"), hint) as asked:
        start, end = field(_("From account"), query.get("open")), field(_("To account"))
        outcome = box("stack")
        with box("line end"):
            button(_("Find"), find, main=True)


async def _save(chart: ui.echart) -> None:
    case, address = desk().case, desk().here()
    await act(
        lambda: case.note_export(f"graph.png ({address})"),
        lambda _done: ui.run_javascript(f"upline.savePicture({chart.id}, 'graph.png')"),
    )
