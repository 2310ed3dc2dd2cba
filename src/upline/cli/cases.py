"""init, start, stop, status and bundle."""

from pathlib import Path
from typing import Annotated

import typer

from upline.cli.options import (
    CasePath,
    Currency,
    Format,
    FormatOption,
    Timezone,
    create_case,
    open_case,
    pairs,
)
from upline.cli.output import say, show_record
from upline.errors import InputError

commands = typer.Typer()


@commands.command()
def init(
    path: CasePath,
    timezone: Timezone = None,
    currency: Currency = None,
    rate: Annotated[
        list[str] | None, typer.Option(metavar="CURRENCY=WORTH", help="For comparing currencies in models.")
    ] = None,
    uri: Annotated[
        str | None, typer.Option(help="An outside Neo4j. Its password is in NEO4J_PASSWORD.")
    ] = None,
    user: Annotated[str, typer.Option(help="The user on the outside Neo4j.")] = "neo4j",
    database: Annotated[str, typer.Option(help="The database on the outside Neo4j.")] = "neo4j",
    format: FormatOption = Format.table,
) -> None:
    """Make a case, or change its settings."""
    try:
        rates = {name: float(worth) for name, worth in pairs(rate, "--rate").items()}
    except ValueError as error:
        raise InputError("--rate takes a currency and a number, such as USD=7.2.") from error
    outside = {"uri": uri, "user": user, "database": database}
    with create_case(path, timezone=timezone, currency=currency, rates=rates, **outside) as case:
        show_record(case.status(), format)


@commands.command()
def start(path: CasePath, format: FormatOption = Format.table) -> None:
    """Start the case's database, making the case if need be."""
    with create_case(path) as case:
        case.start()
        show_record(case.status(), format)


@commands.command()
def stop(path: CasePath) -> None:
    """Stop the case's own servers, so that its folder can be copied."""
    open_case(path).stop()
    say(f"Nothing of {path} is running now.")


@commands.command()
def status(
    path: CasePath,
    show_password: Annotated[bool, typer.Option("--show-password", help="For other Neo4j clients.")] = False,
    format: FormatOption = Format.table,
) -> None:
    """Show where the case's database is, and what it holds."""
    with open_case(path) as case:
        show_record(case.status(show_password), format)


@commands.command()
def bundle(folder: Annotated[Path, typer.Argument(help="Where to put it.", show_default=False)]) -> None:
    """Gather Neo4j, GDS and Redis for a machine with no network."""
    from upline.servers.bundle import write_bundle

    write_bundle(folder)
    say(f"Copy {folder} to the offline machine, and set UPLINE_CACHE to its place there.")
