"""query."""

import json
from typing import Annotated, Any

import typer

from upline.cli.options import CasePath, Format, FormatOption, open_case, pairs
from upline.cli.output import show

commands = typer.Typer()


@commands.command()
def query(
    path: CasePath,
    cypher: Annotated[str, typer.Argument(metavar="CYPHER", help="A query that only reads.")],
    param: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="Text; or NAME:=JSON for a number or a list."),
    ] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most rows to show.")] = 1_000_000,
    timeout: Annotated[float, typer.Option(min=0.01, help="Seconds before the query is stopped.")] = 60,
    format: FormatOption = Format.table,
) -> None:
    """Ask the graph in Cypher. A query can't change the case, or reach files or the network."""
    parameters = {name.rstrip(":"): _value(name, text) for name, text in pairs(param, "--param").items()}
    with open_case(path) as case:
        show(case.query(cypher, parameters, limit=limit, timeout=timeout), format)


def _value(name: str, text: str) -> Any:
    # Text unless asked otherwise, since most values are account numbers.
    try:
        return json.loads(text) if name.endswith(":") else text
    except ValueError as error:
        raise typer.BadParameter(f"{text!r} is not JSON.", param_hint="--param") from error
