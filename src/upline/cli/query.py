"""query and catalogue."""

import json
from typing import Annotated, Any

import typer

from upline.cli.options import CasePath, Format, FormatOption, open_case, pairs
from upline.cli.output import show_rows
from upline.cli.results import BloomAddress, Output, deliver
from upline.errors import InputError

commands = typer.Typer()
Parameters = Annotated[
    list[str] | None,
    typer.Option("--param", metavar="NAME=VALUE", help="Text; or NAME:=JSON for a number or a list."),
]
Timeout = Annotated[float, typer.Option(min=0.01, help="Seconds before the query is stopped.")]


@commands.command()
def query(
    path: CasePath,
    cypher: Annotated[
        str, typer.Argument(metavar="CYPHER_OR_NAME", help="`upline catalogue` lists the names.")
    ],
    param: Parameters = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="The most rows.  [default: 1,000,000; 1,000 for a named query]")
    ] = None,
    timeout: Timeout = 60,
    format: FormatOption = Format.table,
    output: Output = None,
    bloom: BloomAddress = None,
) -> None:
    """Ask the graph, in Cypher or by name. A query can't change the case, or reach files or the network."""
    with open_case(path) as case:
        found = case.query(cypher, parameters(param), limit=limit, timeout=timeout)
        named = cypher.strip().lower().replace("_", "-") in case.catalogue()
        deliver(case, found, format, output, bloom, tidy=named)


@commands.command()
def catalogue(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Print this query for any Cypher client.")
    ] = None,
    format: FormatOption = Format.table,
) -> None:
    """List the named queries, or print one."""
    from upline.graph.catalogue import catalogue as queries

    if name is None:
        rows = [
            [
                query.name,
                " ".join(p.name if p.required else f"[{p.name}]" for p in query.parameters),
                query.description,
            ]
            for query in queries().values()
        ]
        return show_rows(["name", "parameters", "description"], rows, format)
    if name not in queries():
        raise InputError(f"There is no query called {name!r}. Use one of: {', '.join(queries())}.")
    print(queries()[name].script)


def parameters(texts: list[str] | None) -> dict[str, Any]:
    return {name.rstrip(":"): _value(name, text) for name, text in pairs(texts, "--param").items()}


def _value(name: str, text: str) -> Any:
    # Text unless asked otherwise, since most values are account numbers.
    try:
        return json.loads(text) if name.endswith(":") else text
    except ValueError as error:
        raise typer.BadParameter(f"{text!r} is not JSON.", param_hint="--param") from error
