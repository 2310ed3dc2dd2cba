"""simulate."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer

from upline.cli.options import Format, FormatOption
from upline.cli.output import say, show_record
from upline.errors import InputError

commands = typer.Typer()


@commands.command()
def simulate(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A new or empty folder for the files.")],
    preset: Annotated[
        str | None, typer.Option(help="demo, benchmark, pyramid, or held-out-1 to held-out-11.")
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Draws all that isn't given.  [default: 0]")] = None,
    kind: Annotated[str | None, typer.Option(help="credit, deposit, mixed, pyramid or none.")] = None,
    accounts: int | None = None,
    transfers: int | None = None,
    days: int | None = None,
    rings: int | None = None,
    bystanders: Annotated[float | None, typer.Option(help="The share of accounts in no ring.")] = None,
    coverage: Annotated[float | None, typer.Option(help="The share whose statements were seized.")] = None,
    labelled: Annotated[float | None, typer.Option(help="The share with a label.")] = None,
    mislabelled: Annotated[float | None, typer.Option(help="The share of labels that are wrong.")] = None,
    statements: Annotated[
        bool, typer.Option("--statements", help="A file per account, not one list.")
    ] = False,
    format: FormatOption = Format.table,
) -> None:
    """Write a simulated case: its transfers, an investigator's labels, and the truth."""
    from upline import simulation

    if folder.is_file() or (folder.is_dir() and any(folder.iterdir())):
        raise InputError(f"{folder} holds other files. Name a new or empty folder.")
    sizes = {"accounts": accounts, "transfers": transfers, "days": days, "rings": rings}
    shares = {
        "bystanders": bystanders,
        "coverage": coverage,
        "labelled": labelled,
        "mislabelled": mislabelled,
    }
    options = {"seed": seed, "kind": kind and kind.lower(), **sizes, **shares}
    given: dict = {name: value for name, value in options.items() if value is not None}
    scenario = (
        replace(simulation.preset(preset), **given)
        if preset
        else simulation.Scenario.drawn(**{"seed": 0} | given)
    )
    case = simulation.simulate(scenario)
    records = case.write(folder, statements)
    show_record(asdict(scenario) | {"timezone": case.timezone, "currency": case.currency}, format)
    say(f"Try: upline run CASE {records} --labels {folder / 'labels.csv'} --timezone {case.timezone}")
