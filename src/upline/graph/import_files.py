"""Writes a first load as the CSV files that Neo4j's offline importer takes."""

from pathlib import Path

import polars as pl

from upline.graph.database import Row
from upline.graph.ledger_writes import edge_properties

BATCH = 1_000_000
# A control character, which no account number or name keeps.
LIST_SEPARATOR = "\x1f"


def write_import_files(folder: Path, case: Row, accounts: pl.DataFrame, transfers: pl.DataFrame) -> list[str]:
    """The importer's options for the files written."""
    node = pl.int_range(pl.len()).alias(":ID")
    _write(folder / "accounts.csv", accounts.select(node, pl.all()))
    _write(folder / "case.csv", pl.DataFrame([{":ID": len(accounts)} | case]))
    ids = pl.Enum(accounts["id"].cast(pl.String))
    ends = transfers.with_columns(pl.col("source", "target").cast(ids).to_physical().cast(pl.Int64))
    # An account's edges then lie together on disk, which speeds every later read.
    order = ends.select((pl.col("source") * len(accounts) + pl.col("target")).arg_sort()).to_series()
    for start in range(0, len(order), BATCH):
        edges = edge_properties(ends[order[start : start + BATCH]])
        _write(folder / "transfers.csv", edges.rename({"source": ":START_ID", "target": ":END_ID"}))
    texts = [frame.select(pl.col(pl.String, pl.Categorical, pl.Enum)) for frame in (accounts, ends)]
    return [
        "--nodes=Account=accounts.csv",
        "--nodes=UplineCase=case.csv",
        "--relationships=TRANSFER=transfers.csv",
        "--id-type=actual",
        f"--array-delimiter=U+{ord(LIST_SEPARATOR):04X}",
        # It parses on one thread when allowed line breaks in cells.
        f"--multiline-fields={str(any(map(_has_line_breaks, texts))).lower()}",
        "--normalize-types=false",
    ]


def _write(path: Path, frame: pl.DataFrame) -> None:
    header = not path.exists()
    columns = [_as_text(name, kind).alias(_heading(name, kind)) for name, kind in frame.schema.items()]
    with path.open("ab") as file:
        frame.select(columns).write_csv(file, include_header=header, datetime_format="%Y-%m-%dT%H:%M:%S%.fZ")


def _as_text(name: str, kind: pl.DataType) -> pl.Expr:
    if isinstance(kind, pl.List):
        return pl.col(name).cast(pl.List(pl.String)).list.join(LIST_SEPARATOR)
    return pl.col(name).dt.convert_time_zone("UTC") if kind == pl.Datetime else pl.col(name)


def _heading(name: str, kind: pl.DataType) -> str:
    if name.startswith(":"):
        return name
    if isinstance(kind, pl.List):
        return _heading(name, pl.Series(dtype=kind.inner).dtype) + "[]"
    if kind.is_numeric():
        return f"{name}:{'long' if kind.is_integer() else 'double'}"
    named = {pl.Boolean: "boolean", pl.Datetime: "datetime", pl.Date: "date"}
    return f"{name}:{named.get(kind.base_type(), 'string')}"


def _has_line_breaks(texts: pl.DataFrame) -> bool:
    return any(column.unique().cast(pl.String).str.contains("[\r\n]").any() for column in texts)
