"""Writes a first load as the CSV files that Neo4j's offline importer takes."""

from pathlib import Path

import polars as pl

from upline.graph.ledger_writes import edge_properties
from upline.ledger.money import DECIMALS
from upline.ledger.pair_totals import PAIR, PLACE_COLUMNS, pair_totals

BATCH = 1_000_000
READ_BUFFER = 2**19  # an eighth of the importer's own, which is slower
# A control character, which no account number or name keeps.
LIST_SEPARATOR = "\x1f"
_ENDS = {"source": ":START_ID", "target": ":END_ID"}


def write_import_files(folder: Path, nodes: dict[str, pl.DataFrame], transfers: pl.DataFrame) -> list[str]:
    """The importer's options for the files written. `nodes` is by label, with the accounts first."""
    accounts, first = nodes["Account"], 0
    for label, frame in nodes.items():
        _write(folder / f"{label}.csv", frame.with_row_index(":ID", first))
        first += len(frame)
    ids = pl.Enum(accounts["id"].cast(pl.String))
    ends = transfers.with_columns(pl.col("source", "target").cast(ids).to_physical().cast(pl.Int64))
    # An account's edges then lie together on disk, which speeds every later read.
    order = ends.select((pl.col("source") * len(accounts) + pl.col("target")).arg_sort()).to_series()
    for start in range(0, len(order), BATCH):
        _write(folder / "transfers.csv", edge_properties(ends[order[start : start + BATCH]]).rename(_ENDS))
    _write(folder / "paid.csv", _paid(ends).rename(_ENDS))
    frames = (frame.select(pl.col(pl.String, pl.Categorical, pl.Enum)) for frame in (*nodes.values(), ends))
    texts = [column.unique().cast(pl.String) for frame in frames for column in frame]
    longest_row = sum(int(text.str.len_bytes().fill_null(0).to_numpy().max(initial=0)) for text in texts)
    return [
        *(f"--nodes={label}={label}.csv" for label in nodes),
        "--relationships=TRANSFER=transfers.csv",
        "--relationships=PAID=paid.csv",
        "--id-type=actual",
        f"--array-delimiter=U+{ord(LIST_SEPARATOR):04X}",
        # It parses on one thread when allowed line breaks in cells.
        f"--multiline-fields={str(_has_line_breaks(texts)).lower()}",
        f"--read-buffer-size={READ_BUFFER + 4 * longest_row}",
        "--normalize-types=false",
    ]


def _paid(transfers: pl.DataFrame) -> pl.DataFrame:
    # Going through text avoids rounding twice.
    digits = [pl.col(place).cast(pl.String).str.zfill(DECIMALS) for place in reversed(PLACE_COLUMNS)]
    amount = pl.concat_str(*digits, pl.lit(f"e-{DECIMALS}")).cast(pl.Float64)
    return pair_totals(transfers).select(
        *PAIR, "transfers", amount=amount, exact=pl.concat_list(PLACE_COLUMNS)
    )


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


def _has_line_breaks(texts: list[pl.Series]) -> bool:
    return any(text.str.contains("[\r\n]").any() for text in texts)
