"""load, unload, files, matches and intermediary."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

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
from upline.cli.output import say, show
from upline.cli.queue import Queue, send
from upline.errors import InputError
from upline.folder import CaseFolder

if TYPE_CHECKING:
    import pandas as pd

    from upline.jobs.evidence.report import LoadReport

commands = typer.Typer()
Reason = Annotated[str | None, typer.Option(help="Why, for the record.")]
_GROUPS = ["used", "duplicate", "excluded", "rejected"]
_BRIEF = ["file", "name", "first", "last", "read", *_GROUPS, "totals"]
_MOST_FILES_SHOWN = 30


@commands.command()
def load(
    path: CasePath,
    files: Annotated[list[Path], typer.Argument(metavar="FILE_OR_FOLDER...", show_default=False)],
    timezone: Timezone = None,
    currency: Currency = None,
    layout: Annotated[str | None, typer.Option(help="A layout's name, or a TOML file.")] = None,
    columns: Annotated[
        list[str] | None, typer.Option("--map", metavar="FIELD=COLUMN", help="Which column holds a field.")
    ] = None,
    values: Annotated[
        list[str] | None, typer.Option("--set", metavar="FIELD=VALUE", help="A field that the file lacks.")
    ] = None,
    account: Annotated[
        str | None, typer.Option(help="The account of statements that don't give theirs.")
    ] = None,
    day_first: Annotated[
        bool | None,
        typer.Option("--day-first/--month-first", help="For dates such as 01/02/2024.", show_default=False),
    ] = None,
    decimal_mark: Annotated[
        str | None, typer.Option(metavar="point|comma", help="For amounts such as 1,234.")
    ] = None,
    time_format: Annotated[
        str | None, typer.Option(help="Such as %d.%m.%Y; or days, hours or seconds.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="Such as cp1251, where it isn't detected.")] = None,
    save_layout: Annotated[Path | None, typer.Option(help="Write the mapping to this TOML file.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would happen, and change nothing.")
    ] = False,
    queue: Queue = False,
    format: FormatOption = Format.table,
) -> None:
    """Load statements and transfer lists, and count every transfer once. Creates the case if need be."""
    options: dict[str, Any] = {
        "timezone": timezone,
        "currency": currency,
        "layout": layout,
        "columns": pairs(columns, "--map"),
        "values": pairs(values, "--set") | ({"account": account} if account else {}),
        "date_order": {True: "day-first", False: "month-first", None: None}[day_first],
        "decimal_mark": {"point": ".", "comma": ","}.get(decimal_mark or "", decimal_mark),
        "time_format": time_format,
        "encoding": encoding,
    }
    if queue and (dry_run or save_layout):
        raise InputError("--dry-run and --save-layout answer here, so leave out --queue.")
    stays_unmade = dry_run and not CaseFolder.exists_at(path)
    with (
        tempfile.TemporaryDirectory() as scratch,
        create_case(Path(scratch) if stays_unmade else path) as case,
    ):
        if queue:
            return send(case, "load", format, paths=files, **options)
        report = case.load(*files, dry_run=dry_run, **options)
    if dry_run:
        report.announce()
        _say_mappings(report)
    if save_layout:
        _save_layout(report, save_layout)
    show_load(report, format, dry_run)
    if report.refused:
        raise InputError(
            f"{len(report.refused):,} of the files {'would be' if dry_run else 'were'} refused; see above."
        )


def show_load(report: "LoadReport", format: Format = Format.table, dry_run: bool = False) -> None:
    files = report.files
    if format is not Format.table:
        show(files, format)
    elif 0 < len(files) <= _MOST_FILES_SHOWN:
        show(files[_BRIEF])
    if len(files):
        verb = "would gain" if dry_run else "gained"
        say(f"{_accounting(files)} The case {verb} {_counted(report.transfers, 'transfer')}.")
    else:
        say("Nothing changed.")
    if report.doubtful:
        say(f"Doubtful matches to rule on: {report.doubtful:,}. List them with `upline matches CASE`.")


def _accounting(files: "pd.DataFrame") -> str:
    parts = " + ".join(f"{files[group].sum():,} {group}" for group in _GROUPS)
    return f"{_counted(len(files), 'file')}: {_counted(files['read'].sum(), 'row')} read = {parts}."


def _counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def _say_mappings(report: "LoadReport") -> None:
    described: dict[str, list[str]] = {}
    for number, name in zip(report.files["file"], report.files["name"], strict=True):
        layout = report.layouts[number]
        columns = ", ".join(f"{field}={' + '.join(names)}" for field, names in layout.columns.items())
        described.setdefault(f"layout {layout.name}: {columns}", []).append(name)
    for mapping, names in described.items():
        say(f"{names[0]}{f' and {len(names) - 1:,} more' if names[1:] else ''}, {mapping}")


def _save_layout(report: "LoadReport", path: Path) -> None:
    texts = {layout.to_toml() for layout in report.layouts.values()}
    if len(texts) != 1:
        raise InputError("--save-layout needs new files with one header. Try one file with --dry-run.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(texts.pop(), encoding="utf-8")
    say(f"Saved {path}. Use it with --layout, or put it in the case's `layouts` folder.")


@commands.command()
def unload(
    path: CasePath,
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Numbers, names or paths.", show_default=False)
    ],
    format: FormatOption = Format.table,
) -> None:
    """Take files out of the case, as if they had never been loaded."""
    with open_case(path) as case:
        removed = case.unload(*files)
    show(removed[_BRIEF] if format is Format.table else removed, format, "Unloaded:")


@commands.command()
def files(
    path: CasePath,
    file: Annotated[str | None, typer.Argument(metavar="[FILE]", help="A file's number or name.")] = None,
    rows: Annotated[
        str | None,
        typer.Option(
            metavar="GROUP", help="List rows: used, duplicate, excluded, rejected, skipped or breaks."
        ),
    ] = None,
    row: Annotated[list[int] | None, typer.Option(help="Show this row of FILE as it is in the file.")] = None,
    totals: Annotated[bool, typer.Option("--totals", help="Exact sums for each file and currency.")] = False,
    periods: Annotated[
        bool, typer.Option("--periods", help="The days that each account's statements cover.")
    ] = False,
    limit: Annotated[int | None, typer.Option(min=1, help="The most rows to list.")] = None,
    format: FormatOption = Format.table,
) -> None:
    """Account for every row of every file. With FILE, list what became of its rows."""
    with open_case(path) as case:
        if row:
            if file is None:
                raise InputError("--row needs a file: upline files CASE FILE --row N.")
            show(case.source_rows(file, row), format)
        elif rows or file:
            show(_without_empty_columns(case.file_rows(file, rows, limit=limit), format), format)
        elif totals or periods:
            show(case.file_totals() if totals else case.statement_periods(), format)
        else:
            _show_files(case.files(), format)


def _show_files(files: "pd.DataFrame", format: Format) -> None:
    if format is not Format.table or files.empty:
        show(files, format)
        return
    show(files[[*_BRIEF, "breaks", "doubtful", "sha256"]])
    say(_accounting(files))
    for name, warnings in zip(files["name"], files["warnings"], strict=True):
        if warnings:
            say(f"Warning: {name}: {warnings}.")


def _without_empty_columns(table: "pd.DataFrame", format: Format) -> "pd.DataFrame":
    return table.dropna(axis="columns", how="all") if format is Format.table else table


@commands.command()
def matches(
    path: CasePath,
    confirm: Annotated[
        list[str] | None, typer.Option(metavar="MATCH", help="Its two rows are one transfer.")
    ] = None,
    reject: Annotated[list[str] | None, typer.Option(metavar="MATCH", help="They are two transfers.")] = None,
    reason: Reason = None,
    ruled: Annotated[bool, typer.Option("--all", help="Also list the matches that have a ruling.")] = False,
    format: FormatOption = Format.table,
) -> None:
    """List the doubtful matches, or rule on them."""
    with open_case(path) as case:
        for names, same in ((confirm, True), (reject, False)):
            if names:
                case.rule(names, same=same, reason=reason)
                say(f"{'Confirmed' if same else 'Rejected'}: {', '.join(names)}.")
        found = case.matches(ruled=ruled)
    show(
        _without_empty_columns(found.drop(columns="why") if format is Format.table else found, format), format
    )
    for kind, why in dict(zip(found["kind"], found["why"], strict=True)).items():
        say(f"{kind}: {why}")


@commands.command()
def intermediary(
    path: CasePath,
    accounts: Annotated[list[str], typer.Argument(metavar="ACCOUNT...", show_default=False)],
    undo: Annotated[bool, typer.Option("--undo", help="Say that they are ordinary accounts.")] = False,
    reason: Reason = None,
) -> None:
    """Mark processors, exchanges and clearing accounts. Traces and paths stop at them."""
    with open_case(path) as case:
        case.mark_intermediary(*accounts, marked=not undo, reason=reason)
    say(f"Marked as {'ordinary accounts' if undo else 'intermediaries'}: {', '.join(accounts)}.")
