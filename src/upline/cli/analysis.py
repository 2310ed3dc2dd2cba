"""analyse, evaluate and suspects."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from upline.cli.options import CasePath, Format, FormatOption, ModelName, Seed, open_case
from upline.cli.output import print_table, say, show, show_record

if TYPE_CHECKING:
    import pandas as pd

commands = typer.Typer()
SUSPECTS_ON_SCREEN = 50


@commands.command()
def analyse(
    path: CasePath, model: ModelName = "auto", seed: Seed = 0, format: FormatOption = Format.table
) -> None:
    """Learn every account's role, and write it to the graph."""
    with open_case(path) as case:
        show_run(case.analyse(model, seed=seed), format)


@commands.command()
def evaluate(
    path: CasePath,
    model: Annotated[
        list[str] | None, typer.Option(help="Repeat it to compare models.  [default: auto]")
    ] = None,
    folds: Annotated[int | None, typer.Option(min=2, help="[default: the labels' own, or else 5]")] = None,
    seed: Seed = 0,
    format: FormatOption = Format.table,
) -> None:
    """Cross-validate models on the case's labels."""
    with open_case(path) as case:
        show_evaluation(case.evaluate(model or "auto", seed=seed, folds=folds), format)


@commands.command()
def suspects(
    path: CasePath,
    role: Annotated[str | None, typer.Option(help="Only this predicted role.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="[default: 50 in a table, all as data]")] = None,
    format: FormatOption = Format.table,
) -> None:
    """List the accounts with a predicted role, rarest role first."""
    most = limit or (SUSPECTS_ON_SCREEN if format is Format.table else None)
    with open_case(path) as case:
        found = case.suspects(role, limit=most)
    show(found.dropna(axis="columns", how="all") if format is Format.table else found, format)
    if not limit and len(found) == most:
        say(f"These are the first {most}. Use --limit or --role for more.")


def show_run(run: dict[str, Any], format: Format) -> None:
    if format is Format.table:
        title = (
            f"Run {run['id']}: model {run['model']}, seed {run['seed']}, {run['labels']} labelled accounts"
        )
        print_table(["predicted role", "accounts"], list(run["predicted"].items()), title)
    else:
        show_record(run, format)


def show_evaluation(figures: "pd.DataFrame", format: Format) -> None:
    if format is not Format.table:
        return show(figures, format)
    for model, rows in figures.groupby("model", sort=False):
        title = f"{model}: macro-F1 {rows['macro_f1'].iloc[0]:.3f}, micro-F1 {rows['micro_f1'].iloc[0]:.3f}"
        show(rows[["role", "accounts", "precision", "recall", "f1"]], title=title)
        confusion = rows[["role", *(f"predicted_{role}" for role in rows["role"])]]
        show(confusion.set_axis(["labelled \\ predicted", *rows["role"]], axis="columns"), title=" ")
        print()
