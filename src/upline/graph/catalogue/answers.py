"""Runs a named query: checks its parameters, and gives back exact totals and local times."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from upline.errors import InputError
from upline.graph import console
from upline.graph.catalogue import NamedQuery
from upline.graph.catalogue.parameters import Parameter, period
from upline.graph.database import Graph
from upline.graph.lookup import account_id
from upline.graph.trails import file_names
from upline.ledger.money import to_decimal


def answer(
    graph: Graph,
    query: NamedQuery,
    given: Mapping[str, Any],
    timezone: str | None,
    seconds: float = console.SECONDS,
) -> console.Answer:
    """A column NAME_exact replaces the float NAME. A column `cut` says that not all was tried."""
    values = _values(graph, query, given, timezone)
    limit = values["limit"]
    found = console.ask(graph, query.cypher, values | {"limit": limit + 1}, limit, seconds)
    records = [dict(zip(found.columns, row, strict=True)) for row in found.rows]
    columns = [name for name in found.columns if name != "cut" and not name.endswith("_exact")]
    if "file" in columns:
        columns.insert(columns.index("file"), "file_name")
        names = file_names(graph)
        records = [record | {"file_name": names.get(record["file"])} for record in records]
    zone = ZoneInfo(timezone or "UTC")
    rows = [
        [_cell(record, name, zone) for name in columns]
        for record in records
        if record[columns[0]] is not None
    ]
    return console.Answer(columns, rows, found.cut or any(record.get("cut") for record in records))


def _cell(record: dict[str, Any], name: str, zone: ZoneInfo) -> Any:
    if (exact := record.get(f"{name}_exact")) is not None:
        return to_decimal(exact)
    return record[name].astimezone(zone) if isinstance(record[name], datetime) else record[name]


def _values(
    graph: Graph, query: NamedQuery, given: Mapping[str, Any], timezone: str | None
) -> dict[str, Any]:
    names = [parameter.name for parameter in query.parameters]
    if unknown := [name for name in given if name not in names]:
        raise InputError(
            f"The query {query.name} has no parameter {unknown[0]!r}. It takes: {', '.join(names)}."
        )
    values = {p.name: _value(graph, query, p, given.get(p.name)) for p in query.parameters}
    if "since" in values:
        values["since"], values["until"] = period(values["since"], values["until"], timezone)
    return values


def _value(graph: Graph, query: NamedQuery, parameter: Parameter, value: Any) -> Any:
    if value is None or (isinstance(value, str) and not value.strip()):
        if parameter.required:
            raise InputError(
                f"The query {query.name} needs --param {parameter.name}=... {parameter.description}"
            )
        return parameter.default
    match parameter.kind:
        case "account":
            return account_id(graph, parameter.text(value))
        case "integer" | "number":
            return parameter.number(value)
        case "text":
            return parameter.text(value)
        case "texts":
            return [text.strip().lower() for text in parameter.text(value).replace(",", "\n").splitlines()]
    return value
