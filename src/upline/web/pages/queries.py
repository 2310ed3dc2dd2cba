"""The catalogue as forms, and a console for read-only Cypher."""

from typing import Any

import pandas as pd
from nicegui import ui

from upline.graph.catalogue import NamedQuery
from upline.graph.catalogue.parameters import Parameter
from upline.reports.wording import filled
from upline.web.desk import _, desk, link
from upline.web.exports import export_button
from upline.web.pages import source
from upline.web.tables import Table
from upline.web.widgets import box, button, card, field, later, notice, text, title

CONSOLE_ROWS, CONSOLE_SECONDS = 10_000, 30
# An address has to fit the first line of a request.
LONGEST_ADDRESS = 30_000
TITLES = {
    "find": "Find accounts",
    "suspects": "Suspects by role",
    "counterparties": "Counterparties",
    "transfers": "Transfers",
    "upline": "Upline",
    "downline": "Downline",
    "ring": "Members of a ring",
    "holder": "Accounts of one holder",
    "common-counterparties": "Common counterparties",
    "paths": "Paths",
    "round-trips": "Round trips",
    "pass-through": "Quick pass-through",
    "collectors": "Collectors",
    "distributors": "Distributors",
}
LABELS = {
    "other": "Second account",
    "text": "Numbers, names or IDs",
    "hops": "Most steps",
    "routes": "Routes to try",
    "limit": "Most rows",
}
_EXAMPLE = """MATCH (a:Account)-[f:NET_FLOW]->(b:Account)
RETURN a.id, b.id, f.amount, f.currency
ORDER BY f.amount DESC LIMIT 20"""
_MOST_DRAWN = 60


def show() -> None:
    catalogue = desk().case.catalogue()
    names = {
        name: _(TITLES.get(name, name)) for name in dict.fromkeys([*TITLES, *catalogue]) if name in catalogue
    }
    chosen = desk().query.get("name", "find")
    title(
        _("Queries"), _("Ready-made questions, and a console for your own. None of them can change the case.")
    )
    with box("with-list"):
        with box("card list", "nav"):
            for name, words in (names | {"cypher": _("Cypher console")}).items():
                ui.link(words, link("/queries", name=name)).classes("chosen" if name == chosen else "")
        with box("stack"):
            if chosen in catalogue:
                _form(catalogue[chosen], names[chosen])
            else:
                _console()


def _form(query: NamedQuery, name: str) -> None:
    parameters = [parameter for parameter in query.parameters if parameter.kind != "texts"]
    place: ui.element
    given = {p.name: desk().query[p.name] for p in parameters if p.name in desk().query}
    with card(name, _(query.description)), box("line form"):
        controls = {
            parameter.name: _control(parameter, given.get(parameter.name)) for parameter in parameters
        }
        button(_("Run"), lambda: _run(query.name, controls, place), main=True)
    for control in controls.values():
        if control.props["type"] != "textarea":
            control.on("keydown.enter", lambda: _run(query.name, controls, place))
    with box("stack") as place:
        if given:
            _answer(query.name, given)


def _control(parameter: Parameter, value: str | None) -> ui.input:
    kind = {"time": "date", "integer": "number", "number": "number"}.get(parameter.kind, "text")
    label = _(LABELS[parameter.name]) if parameter.name in LABELS else desk().wording.heading(parameter.name)
    control = field(
        label, value or str(parameter.default or ""), "textarea" if parameter.name == "text" else kind
    )
    control.props["title"] = _(parameter.description)
    return control.props("rows=2").classes("grow") if parameter.name == "text" else control


def _console() -> None:
    place: ui.element
    cypher = desk().query.get("cypher")
    hint = _(
        "Read-only. A query stops after {seconds} seconds or {rows:,} rows.",
        seconds=CONSOLE_SECONDS,
        rows=CONSOLE_ROWS,
    )
    with card(_("Cypher console"), hint):
        typed = (
            field("Cypher", cypher or _EXAMPLE, "textarea").props("rows=6 spellcheck=false").classes("cypher")
        )
        typed.on("keydown.ctrl.enter", lambda: _run("cypher", {"cypher": typed}, place))
        with box("line"):
            text(
                "(:Account {id, name, known_role, predicted_role})-[:TRANSFER "
                "{amount, timestamp, currency}]->(:Account)",
                "hint grow",
            )
            button(_("Run"), lambda: _run("cypher", {"cypher": typed}, place), main=True)
    with box("stack") as place:
        if cypher:
            _answer("cypher", {"cypher": cypher})


def _run(name: str, controls: dict[str, ui.input], place: ui.element) -> None:
    given = {parameter: control.value for parameter, control in controls.items() if control.value}
    address = link("/queries", name=name, **given)
    if len(address) <= LONGEST_ADDRESS and address != desk().here():
        return ui.navigate.to(address)
    with place.clear():
        _answer(name, given)


def _answer(name: str, given: dict[str, Any]) -> None:
    case = desk().case
    if name == "cypher":
        later(
            lambda: case.query(given.get("cypher", ""), limit=CONSOLE_ROWS, timeout=CONSOLE_SECONDS),
            lambda rows: _result(name, rows),
        )
    else:
        later(lambda: case.query(name, given), lambda rows: _result(name, rows))


def _result(name: str, rows: pd.DataFrame) -> None:
    ends = [
        column
        for column in ("account", "counterparty", "source", "target")
        if column in rows and name != "cypher"
    ]
    accounts = list(pd.Series(rows[ends].to_numpy().ravel()).dropna().unique())
    if "jump" in desk().query and len(accounts) == len(rows) == 1:
        # Back must skip this page, or it would jump again.
        ui.navigate.history.replace(link("/account", id=accounts[0]))
        return ui.navigate.to(link("/account", id=accounts[0]))
    with card(_("{count:,} [row|rows]", count=len(rows))) as tools:
        if rows.attrs["cut"]:
            notice(
                _(
                    "The result was cut short, so there may be more. "
                    "Narrow the question, or raise its limits."
                ),
                "warning",
            )
        cited = name != "cypher" and {"file", "row"} <= set(rows.columns)
        shown = [c for c in filled(rows) if not (cited and c in ("file", "row", "other_files", "other_rows"))]
        table = Table(
            rows,
            list(rows.columns) if name == "cypher" else shown,
            actions={_("Source"): source.of_transfer} if cited else {},
            verbatim=name == "cypher",
            nothing=_("Nothing was found. Try a wider period, or other values."),
        )
        with tools:
            table.search_box()
            if 0 < len(accounts) <= _MOST_DRAWN:
                button(_("Draw them"), link("/graph", show=accounts), "hub")
            export_button(name, lambda: table.found)
