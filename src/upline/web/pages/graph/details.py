"""The panel about the account, group or arrow that was clicked."""

from nicegui import ui

from upline.graph.views.scenes import Link, Party, Scene
from upline.reports.drawing import Drawing
from upline.reports.languages import money
from upline.web.desk import _, desk, go, link
from upline.web.pages.graph import steps
from upline.web.widgets import account_link, box, button, facts, role_chip, text


def show(panel: ui.element, scene: Scene, drawing: Drawing, kind: str, at: int) -> None:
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
        button(
            _("List their transfers"),
            link("/account", id=payer, other=payee, view="transfers", **desk().period),
        )


def _about_party(party: Party, scene: Scene) -> None:
    if not party.account:
        text(_("{count:,} [account|accounts]", count=scene.sizes[party]), "empty-name")
        text(desk().language.role(party.role), "hint")
        if party.of:
            button(_("Show more by name"), lambda: steps.expand(party), main=True)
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
                lambda: go(
                    open=steps.dropping("open", party.account), show=steps.adding("show", party.account)
                ),
            )
        else:
            button(_("Expand"), lambda: steps.expand(party), main=True)
        if not steps.is_ring_chart():
            button(_("Hide"), lambda: go(hide=steps.adding("hide", party.account)))
        button(_("Trace"), link("/trace", account=party.account))
