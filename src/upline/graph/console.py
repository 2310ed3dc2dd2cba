"""Runs a user's Cypher so that it can't change the case, or reach files or the network.

A read transaction alone would still run LOAD CSV and any procedure, so the query's plan is checked first.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import neo4j
from neo4j import exceptions, spatial, time
from neo4j import graph as entities

from upline.errors import InputError
from upline.graph.database import Graph

SECONDS = 60
ROWS = 1_000_000
LONGEST_QUERY = 100_000
_BARRED_OPERATORS = re.compile(r"LoadCSV|Terminate|ShowSettings|ShowTransactions")
_HARMLESS_PROCEDURES = re.compile(r"db\.(labels|relationshipTypes|propertyKeys|schema\.\w+)\(")


@dataclass(frozen=True)
class Answer:
    columns: list[str]
    rows: list[list[Any]]
    cut: bool


def ask(
    graph: Graph, query: str, parameters: Mapping[str, Any], rows: int = ROWS, seconds: float = SECONDS
) -> Answer:
    if len(query) > LONGEST_QUERY:
        raise InputError(f"A query may have {LONGEST_QUERY:,} characters. Pass long lists as parameters.")
    parameters = _in_utc(parameters)
    with graph.session(default_access_mode=neo4j.READ_ACCESS) as session:
        try:
            _check(
                graph,
                session.run(neo4j.Query(f"EXPLAIN\n{query}", timeout=seconds), dict(parameters)).consume(),
            )
        except exceptions.ClientError as error:
            raise _explained(error, seconds, lines_added=1) from error
        try:
            result = session.run(neo4j.Query(query, timeout=seconds), dict(parameters))
            columns, records = list(result.keys()), result.fetch(rows + 1)
            result.consume()
        except exceptions.ClientError as error:
            raise _explained(error, seconds) from error
    return Answer(
        columns, [[plain(value) for value in record] for record in records[:rows]], len(records) > rows
    )


def plain(value: Any) -> Any:
    """A driver's value as Python's own."""
    match value:
        case str() | int() | float() | None:
            return value
        case time.DateTime() | time.Date() | time.Time():
            return value.to_native()
        case time.Duration():
            return value.iso_format()
        case entities.Path():
            steps = (part for step in zip(value.relationships, value.nodes[1:], strict=True) for part in step)
            return [plain(part) for part in (value.start_node, *steps)]
        case dict() | entities.Node() | entities.Relationship():
            return {key: plain(inner) for key, inner in value.items()}
        case list() | spatial.Point():
            return [plain(inner) for inner in value]
        case bytes() | bytearray():
            return f"<{len(value)} bytes>"
    return str(value)


def _in_utc(value: Any) -> Any:
    """Stored times are in UTC, and equal only to times in UTC. A `ZoneInfo` can also crash the driver."""
    match value:
        case datetime() if value.tzinfo:
            return value.astimezone(UTC)
        case Mapping():
            return {key: _in_utc(inner) for key, inner in value.items()}
        case list() | tuple():
            return [_in_utc(inner) for inner in value]
    return value


def _check(graph: Graph, explained: neo4j.ResultSummary) -> None:
    if explained.query_type != "r" or not explained.plan or explained.database != graph.database:
        raise InputError("A query may only read this case. Change it with `upline load` or `upline label`.")
    steps = list(_steps(explained.plan))
    for operator, details in steps:
        if _BARRED_OPERATORS.match(operator):
            raise InputError(f"A query may only read this case, so {operator.partition('@')[0]} is refused.")
        if operator.startswith("ProcedureCall") and not _HARMLESS_PROCEDURES.match(details):
            raise _refusal(details.partition("(")[0])
    # Functions from plugins can do whatever procedures can.
    if called := re.findall(r"(\w+(?:\.\w+)+)\(", " ".join(details for _, details in steps).replace("`", "")):
        added = graph.read("SHOW USER DEFINED FUNCTIONS YIELD name RETURN toLower(name) AS name")
        if barred := {name.lower() for name in called} & {row["name"] for row in added}:
            raise _refusal(min(barred))


def _refusal(name: str) -> InputError:
    return InputError(
        f"A query may only read this case, so it can't call {name}. Use a Neo4j client for that."
    )


def _steps(plan: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield plan["operatorType"], plan["args"].get("Details", "")
    for child in plan.get("children", []):
        yield from _steps(child)


def _explained(error: exceptions.ClientError, seconds: float, lines_added: int = 0) -> InputError:
    if "TimedOut" in str(error.code):
        return InputError(f"The query was stopped after {seconds:g} seconds. Narrow it, or raise --timeout.")
    place = re.compile(r"\(line (\d+), column (\d+) \(offset: \d+\)\)")
    message = place.sub(lambda at: f"(line {int(at[1]) - lines_added}, column {at[2]})", str(error.message))
    return InputError(f"Neo4j refused the query: {message}")
