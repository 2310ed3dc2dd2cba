"""label."""

from pathlib import Path
from typing import Annotated

import typer

from upline.cli.options import CasePath, Format, FormatOption, Reason, open_case
from upline.cli.output import show

commands = typer.Typer()


@commands.command()
def label(
    path: CasePath,
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="Columns account and role.", show_default=False)
    ],
    replace: Annotated[bool, typer.Option("--replace", help="Retire all earlier labels.")] = False,
    reason: Reason = None,
    format: FormatOption = Format.table,
) -> None:
    """Record the roles that you know. Several rows give an account several roles."""
    with open_case(path) as case:
        show(case.label(file, replace=replace, reason=reason), format)
