"""export."""

from pathlib import Path
from typing import Annotated

import typer

from upline.cli.options import CasePath, Format, open_case
from upline.cli.output import say
from upline.cli.query import Parameters, Timeout, parameters
from upline.cli.results import BloomAddress, deliver
from upline.errors import InputError
from upline.reports.spreadsheets import SHEET_ROWS, check_suffix

commands = typer.Typer()


@commands.command()
def export(
    path: CasePath,
    what: Annotated[str, typer.Argument(metavar="WHAT", help="bloom, graphml, a named query, or Cypher.")],
    output: Annotated[
        Path, typer.Option(help="A folder for bloom; a file for graphml; else a .csv or .xlsx file.")
    ],
    param: Parameters = None,
    account: Annotated[
        list[str] | None, typer.Option(help="graphml: around it.  [default: the suspects]")
    ] = None,
    hops: Annotated[int | None, typer.Option(min=0, max=6, help="graphml: how far around.")] = None,
    bloom: BloomAddress = None,
    timeout: Timeout = 60,
) -> None:
    """Write the case for Neo4j Bloom, a subgraph as GraphML, or a query's result as a spreadsheet."""
    # Ignored, either would export more of the case than was asked for.
    if (account or hops is not None) and what.lower() != "graphml":
        raise InputError("--account and --hops are for graphml. A query takes --param account=...")
    if param and what.lower() in ("bloom", "graphml"):
        raise InputError("--param is for queries. graphml takes --account, and bloom exports the whole case.")
    with open_case(path) as case:
        if what.lower() == "bloom":
            names = ", ".join(file.name for file in case.export_bloom(output))
            say(f"Wrote {names} in {output}. Start with guide.md.")
        elif what.lower() == "graphml":
            case.export_graphml(output, account, hops=hops)
            say(f"Wrote {output}.")
        else:
            check_suffix(output)
            given = parameters(param)
            table = case.query(what, given, limit=None if "limit" in given else SHEET_ROWS, timeout=timeout)
            deliver(case, table, Format.csv, output, bloom)
