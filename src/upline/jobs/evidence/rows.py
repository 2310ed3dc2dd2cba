"""A file's rows: what became of each, and its cells as they are in the file."""

from collections.abc import Collection, Sequence

import polars as pl

from upline.errors import CaseError, InputError
from upline.graph.database import Graph
from upline.jobs.evidence.holdings import GROUPS, HeldFile, Holdings
from upline.jobs.evidence.store import Store
from upline.loaders.formats.opening import open_sheets
from upline.loaders.frames import optional, stacked
from upline.loaders.headers import column_keys
from upline.loaders.matching.links import NONE
from upline.loaders.matching.reconciling import DUPLICATE, USED, reconcile
from upline.loaders.matching.scope import affected
from upline.loaders.matching.tally import total
from upline.loaders.matching.transfers import with_endpoints
from upline.loaders.postings import EXCLUDED, OPTIONAL, REJECTED, REQUIRED, SKIPPED
from upline.loaders.sources import Source, unpack

BREAKS = "breaks"
ROW_GROUPS = (*GROUPS, SKIPPED, BREAKS)


def rows_of(
    store: Store,
    graph: Graph,
    holdings: Holdings,
    files: Sequence[HeldFile],
    group: str | None,
    limit: int | None,
) -> pl.DataFrame:
    if group and group not in ROW_GROUPS:
        raise InputError(f"There is no group of rows named {group!r}. Use one of: {', '.join(ROW_GROUPS)}.")
    numbers = _likely_files(files, group, limit)
    parts = [pl.LazyFrame(schema=REQUIRED)]
    context = holdings.context
    if group in (REJECTED, SKIPPED):
        # These depend on no other row.
        names = {holdings.files[number].part for number in numbers}
        postings = stacked(
            pl.collect_all([*parts, *(store.postings(graph, n).filter(verdict=group) for n in names)])
        )
    else:
        parts += [store.postings(graph, part) for part in sorted(holdings.parts)] if numbers else []
        postings = affected(parts, numbers, context, context)
    rows = reconcile(postings, context).rows
    chosen = pl.col("file").is_in(numbers)
    if group:
        chosen &= (
            optional(rows, "gap", pl.Float64).is_not_null() if group == BREAKS else pl.col("outcome") == group
        )
    return _explained(rows.filter(chosen).sort("file", "row").slice(0, limit), rows, holdings)


def _likely_files(files: Sequence[HeldFile], group: str | None, limit: int | None) -> list[int]:
    """The tallies tell which files have such rows, and how many files it takes to fill the limit."""
    numbers, found = [], 0
    for file in files:
        count = (
            file.exhibit.breaks
            if group == BREAKS
            else total(file.tally, *([group] if group else GROUPS)).rows
        )
        if count and (limit is None or found < limit):
            numbers.append(file.exhibit.number)
            found += count
    return numbers


def _explained(chosen: pl.DataFrame, rows: pl.DataFrame, holdings: Holdings) -> pl.DataFrame:
    partners = rows.select(other_file="file", other_row="row").select(
        pl.all().gather(chosen["partner"].replace(NONE, None))
    )
    chosen = with_endpoints(chosen.hstack(partners)).with_columns(
        optional(chosen, *column) for column in OPTIONAL.items()
    )
    place, outcome = pl.format("file {}, row {}", "other_file", "other_row"), pl.col("outcome")
    reason = (
        pl.when(outcome == DUPLICATE)
        .then("counted under " + place)
        .when((outcome == EXCLUDED) & pl.col("reversal").is_not_null())
        .then(pl.coalesce("reverses " + place, pl.lit("a reversal, whose original isn't in the case")))
        .when(outcome != USED)
        .then("reversed by " + place)
    )
    outgoing = pl.col("outgoing").fill_null(True)
    names = {number: file.exhibit.name for number, file in holdings.files.items()}
    return chosen.select(
        "file",
        pl.col("file").replace_strict(names, default=None, return_dtype=pl.String).alias("name"),
        "row",
        outcome.cast(pl.String).alias("group"),
        pl.coalesce(pl.col("reason").cast(pl.String), reason),
        pl.col("instant")
        .cast(pl.Datetime("us", "UTC"))
        .dt.convert_time_zone(holdings.settings.timezone or "UTC")
        .alias("time"),
        pl.when(outgoing).then("own").otherwise("endpoint").alias("source"),
        pl.when(outgoing).then("endpoint").otherwise("own").alias("target"),
        pl.col("amount", "currency", "balance"),
        pl.col("gap").alias("unexplained"),
        pl.col("reference", "memo", "other_file", "other_row"),
    ).cast({pl.Categorical: pl.String})


def cells_of(store: Store, file: HeldFile, numbers: Collection[int]) -> pl.DataFrame:
    """`row`, then the file's own columns, from the case's copy of it."""
    exhibit = file.exhibit
    sheet = open_sheets(_original(store, file).data, exhibit.encoding)[exhibit.sheet]
    names = column_keys(sheet.head[exhibit.header_row])
    pieces = []
    for piece in sheet.body(exhibit.header_row + 1, len(names)):
        pieces.append(piece.filter(pl.col("row").is_in(list(numbers))))
        if piece["row"][-1] >= max(numbers):
            break
    cells = stacked(pieces)
    if missing := set(numbers) - set(cells["row"]):
        raise InputError(f"{exhibit.name} has no row {min(missing)} below its header.")
    return cells.select(
        "row", *(pl.col(f"c{at}").cast(pl.String).alias(_heading(name)) for at, name in enumerate(names))
    )


def _heading(name: str) -> str:
    return "row#1" if name == "row" else name


def _original(store: Store, file: HeldFile) -> Source:
    path = store.copy(file.exhibit.copy)
    if not path.exists():
        raise CaseError(
            f"This folder has no copy of {file.exhibit.name}. Get it from {file.author}, as {path}."
        )
    for source in unpack(Source(path.name, path.read_bytes())):
        if isinstance(source, Source) and source.sha256 == file.exhibit.sha256:
            return source
    raise CaseError(
        f"{path} has changed since it was loaded: its SHA-256 differs. Restore it from the original."
    )
