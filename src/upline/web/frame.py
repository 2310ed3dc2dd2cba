"""What stands around every page: the entrance, the menu, the search box, and the routes."""

import json
from collections.abc import Callable
from copy import copy
from typing import Any
from urllib.parse import unquote

from fastapi import Request
from nicegui import PageArguments, context, ui

from upline.case import Case
from upline.reports.languages import NAMES, Language
from upline.web import job_bar
from upline.web.desk import Desk, _, desk, link
from upline.web.jobs import Jobs
from upline.web.pages import (
    account,
    evidence,
    file,
    graph,
    log,
    mapping,
    overview,
    preview,
    queries,
    report,
    source,
    suspects,
    trace,
)
from upline.web.widgets import box, button, close_dialogs, empty, field, later, text

LONGEST_NAME = 80
PAGES: dict[str, Callable[[], None]] = {
    "/": overview.show,
    "/evidence": evidence.show,
    "/evidence/preview": preview.show,
    "/evidence/mapping": mapping.show,
    "/evidence/file": file.show,
    "/evidence/source": source.show,
    "/suspects": suspects.show,
    "/account": account.show,
    "/graph": graph.show,
    "/trace": trace.show,
    "/queries": queries.show,
    "/report": report.show,
    "/log": log.show,
}


def show(case: Case, jobs: Jobs, request: Request) -> None:
    own = copy(case)  # shares the connection
    own.author = unquote(request.cookies.get("upline-analyst", "")).strip()[:LONGEST_NAME]
    language = _language(request)
    context.client.storage["desk"] = Desk(own, jobs, language)
    ui.colors(primary="#3446d6", negative="#b42318", warning="#fedf89", positive="#067647")
    ui.run_javascript(f"document.documentElement.lang = '{'zh-CN' if language.code == 'zh' else 'en'}'")
    if own.author:
        _workbench()
    else:
        _entrance()


def _language(request: Request) -> Language:
    asked = request.cookies.get("upline-language") or request.headers.get("accept-language", "")[:2]
    return Language(asked if asked in NAMES else "en")


def _remember(name: str, value: str) -> None:
    ui.run_javascript(f"upline.remember('upline-{name}', {json.dumps(value)})")


def _entrance() -> None:
    def enter() -> None:
        if name.value.strip():
            _remember("analyst", name.value.strip())
        else:
            name.error = _("Give your name to go on.")

    with box("entrance"), box("card"):
        _brand()
        text(_("Who is working on {case}?", case=desk().case.path.name), "empty-name")
        text(_("Your name goes into the case's log with every load, finding, note, run and export."), "hint")
        name = field(_("Your name")).props(f"autofocus maxlength={LONGEST_NAME}").on("keydown.enter", enter)
        button(_("Open the case"), enter, main=True)
        _languages()


def _workbench() -> None:
    with box("shell"):
        links = _menu()
        with box("main", "main"):
            _search()
            bar = job_bar.JobBar()

            def route(arguments: PageArguments) -> None:
                path = "/" + arguments.remaining_path.strip("/")
                if path != desk().path:
                    bar.dismiss()
                if (path, arguments.query_parameters) != (desk().path, desk().query):
                    close_dialogs()
                desk().path, desk().query = path, arguments.query_parameters
                for address, item in links.items():
                    item.classes(replace="chosen" if address == "/" + path.split("/")[1] else "")
                _page()

            desk().redraw = ui.sub_pages({"/": route}, show_404=False).classes("page").refresh


def _page() -> None:
    def draw(summary: dict[str, Any]) -> None:
        desk().summary = summary
        if summary["transfers"] or desk().path.startswith(("/evidence", "/log")):
            return PAGES[desk().path]()
        with empty(
            "upload_file",
            _("This case has no transfers yet"),
            _("Start by adding the statements and transfer lists that you hold."),
        ):
            button(_("Add evidence"), "/evidence", main=True)

    desk().waiting = job_bar.holds_the_case()
    if desk().path not in PAGES:
        with empty(
            "explore_off", _("There is no such page"), _("Check the address, or choose a page from the menu.")
        ):
            button(_("Overview"), "/", main=True)
    elif desk().waiting:
        empty(
            "hourglass_top",
            _("The evidence is being changed"),
            _("This page opens by itself when that is done."),
        )
    else:
        later(desk().case.summary, draw, 420)


def _brand() -> None:
    with box("brand"):
        ui.element("img").props('src=/static/mark.svg alt=""')
        text("Upline")


def _menu() -> dict[str, ui.link]:
    items = {
        "/": ("space_dashboard", _("Overview")),
        "/evidence": ("inventory_2", _("Evidence")),
        "/suspects": ("person_search", _("Suspects")),
        "/graph": ("hub", _("Graph")),
        "/trace": ("alt_route", _("Trace")),
        "/queries": ("manage_search", _("Queries")),
        "/report": ("description", _("Report")),
        "/log": ("history", _("Log")),
    }
    links = {}
    with box("side", "aside"):
        _brand()
        text(desk().case.path.name, "case-name")
        with box("menu", "nav"):
            for address, (icon, name) in items.items():
                with ui.link(target=address) as links[address]:
                    ui.icon(f"o_{icon}")
                    text(name)
        with box("analyst", "button").on("click", lambda: _remember("analyst", "")) as analyst:
            analyst.props["title"] = _("Change the analyst")
            ui.icon("o_account_circle")
            text(desk().case.author)
        _languages()
    return links


def _languages() -> None:
    with box("languages"):
        for code, name in NAMES.items():
            with box("chosen" if code == desk().language.code else "", "button") as switch:
                text(name)
            switch.on("click", lambda code=code: _remember("language", code))


def _search() -> None:
    def search() -> None:
        if words := typed.value.strip():
            typed.value = ""
            ui.navigate.to(link("/queries", name="find", text=words, jump=1))

    with box("top", "header"):
        typed = ui.input(placeholder=_("Find an account by number, card, name or ID")).props(
            "borderless dense"
        )
        with typed.add_slot("prepend"):
            ui.icon("search")
        typed.on("keydown.enter", search)
