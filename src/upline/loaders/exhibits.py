"""An exhibit is one table that was read: a file, a member of an archive, or a sheet of a workbook."""

from dataclasses import dataclass, field
from datetime import datetime

import polars as pl

from upline.loaders.cells.times import TIME
from upline.loaders.frames import optional, stacked
from upline.loaders.parties import DETAILS, is_scoped
from upline.loaders.postings import REJECTED, SKIPPED


@dataclass
class Exhibit:
    """This is a stored shape: add to it, but change nothing."""

    number: int
    name: str
    sha256: str
    # The sheet's place in its file, from 0.
    sheet: int
    # The file as it was handed over, which may be an archive, and its copy in the case.
    original_sha256: str
    copy: str
    layout: str
    is_list: bool
    header_row: int
    mapping: dict[str, list[str]]
    encoding: str | None = None
    # References tell twins apart only between files that take them from the same column.
    reference_kind: str = ""
    accounts: list[str] = field(default_factory=list)
    first: datetime | None = None
    last: datetime | None = None
    has_zoned: bool = False
    has_unzoned: bool = False
    breaks: int = 0
    warnings: list[str] = field(default_factory=list)

    @property
    def key(self) -> tuple[str, int]:
        """What makes two exhibits the same, and ranks them whatever the order of loading."""
        return self.sha256, self.sheet

    @property
    def listed_sha256(self) -> str:
        """The hash that people can check. A gzipped file goes by the name of its packed form."""
        gzipped = self.copy.lower().endswith(".gz") and self.name.lower().endswith(".gz")
        return self.original_sha256 if gzipped else self.sha256


# A stored shape too: what each file says of each account.
PARTIES: dict[str, pl.DataType] = {
    "file": pl.Int32(),
    "id": pl.String(),
    "card": pl.String(),
    "name": pl.String(),
    "id_number": pl.String(),
    "bank": pl.String(),
    "intermediary": pl.Boolean(),
    # Only for the account of a statement: the period that it covers.
    "first": TIME,
    "last": TIME,
    "zoned": pl.Boolean(),
}


def parties_of(rows: pl.DataFrame, files: pl.DataFrame, is_list: bool) -> pl.DataFrame:
    if "verdict" in rows.columns:
        rows = rows.filter(~pl.col("verdict").is_in([REJECTED, SKIPPED]).fill_null(False))
    found = [pl.DataFrame(schema=PARTIES), _counterparties(rows)]
    details = [name for name in ("card", *DETAILS) if name in rows.columns]
    if not is_list:
        found.append(_holders(rows, details, files))
    elif details:
        found.append(rows.select("file", *details, id="own").unique())
    return stacked(frame.cast({pl.Categorical: pl.String}) for frame in found)


def _counterparties(rows: pl.DataFrame) -> pl.DataFrame:
    said = {
        detail: f"counterparty_{detail}" for detail in DETAILS if f"counterparty_{detail}" in rows.columns
    }
    if not said:
        return pl.DataFrame(schema=PARTIES)
    parties = rows.select("file", optional(rows, "intermediary", pl.Boolean), id="other", **said).unique()
    return parties.filter(~is_scoped(pl.col("id")) & pl.any_horizontal(pl.col(list(said)).is_not_null()))


def _holders(rows: pl.DataFrame, details: list[str], files: pl.DataFrame) -> pl.DataFrame:
    time = pl.col("time")
    holders = rows.group_by("file", *details, id="own").agg(
        first=time.min(), last=time.max(), zoned=pl.col("zoned").any()
    )
    holders = holders.cast({pl.Categorical: pl.String}).join(
        files.select("file", pl.col(*DETAILS, "start", "end").name.prefix("stated_")), on="file"
    )
    # What stands above the header is about one account.
    alone = pl.col("id").n_unique().over("file") == 1
    said = [pl.coalesce(optional(holders, d, pl.String), pl.when(alone).then(f"stated_{d}")) for d in DETAILS]
    return holders.with_columns(
        *said,
        first=pl.min_horizontal("first", "stated_start").min().over("file", "id"),
        last=pl.max_horizontal("last", "stated_end").max().over("file", "id"),
    ).drop("^stated_.*$")
