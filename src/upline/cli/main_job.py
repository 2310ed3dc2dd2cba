"""demo and run."""

import shlex
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from upline.cli.analysis import show_run
from upline.cli.options import (
    CasePath,
    Currency,
    Format,
    FormatOption,
    ModelName,
    Seed,
    Timezone,
    create_case,
)
from upline.cli.output import say, show
from upline.errors import CaseError

commands = typer.Typer()
DEMO_FILE = "simulated-transfers.csv"


@commands.command()
def demo(
    path: Annotated[Path, typer.Argument(metavar="[CASE]", help="Where to make the case.")] = Path(
        "demo-case"
    ),
    format: FormatOption = Format.table,
) -> None:
    """Simulate a gambling ring, and find who is who in it."""
    from upline.folder import CaseFolder
    from upline.simulation import preset, simulate

    ring, existed = simulate(preset("demo")), CaseFolder.exists_at(path)
    with create_case(path, **{} if existed else {"timezone": ring.timezone}) as case:
        if existed and set(case.files()["name"]) - {DEMO_FILE}:
            raise CaseError(
                f"{path} holds other evidence, which simulated transfers must not join. Name a new folder."
            )
        with tempfile.TemporaryDirectory() as scratch:
            ring.write_transfers(Path(scratch, DEMO_FILE))
            show_run(case.run(Path(scratch, DEMO_FILE), labels=ring.labels.to_pandas()), format)
        leads = case.suspects(limit=10)
    if format is Format.table:
        show(leads.dropna(axis="columns", how="all"), title="\nThe first leads in this simulated ring")
    where, account = shlex.quote(str(path)), leads["account"][0]
    say("\nTry next:")
    for command in f"suspects {where}", f"explain {where} {account}", f"trace {where} {account}":
        say(f"  upline {command}")
    say(f"Or open the workbench in your browser:\n  upline serve {where}")


@commands.command()
def run(
    path: CasePath,
    files: Annotated[list[Path], typer.Argument(metavar="FILE_OR_FOLDER...", show_default=False)],
    labels: Annotated[Path | None, typer.Option(help="Known roles: columns account and role.")] = None,
    timezone: Timezone = None,
    currency: Currency = None,
    model: ModelName = "auto",
    seed: Seed = 0,
    format: FormatOption = Format.table,
) -> None:
    """The main job: load, label and analyse. Creates the case if need be."""
    with create_case(path, timezone=timezone, currency=currency) as case:
        show_run(case.run(*files, labels=labels, model=model, seed=seed), format)
    say(f"See the leads with `upline suspects {shlex.quote(str(path))}`.")
