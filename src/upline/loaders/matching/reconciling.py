"""The ledger as a function of the postings and their context."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from upline.loaders.frames import optional, stacked, without_empty
from upline.loaders.matching.context import Context
from upline.loaders.matching.joining import VIEWS, join_statements
from upline.loaders.matching.links import NONE, Links
from upline.loaders.matching.pairing import without
from upline.loaders.matching.repeats import without_repeats
from upline.loaders.matching.resolving import resolved, with_borrowed_currencies
from upline.loaders.matching.reversals import undone
from upline.loaders.matching.transfers import (
    TRANSFERS,
    from_lists,
    from_statements,
    with_endpoints,
    with_other_rows,
)
from upline.loaders.parties import is_scoped
from upline.loaders.postings import EXCLUDED, REJECTED, SKIPPED

USED, DUPLICATE = "used", "duplicate"
OUTCOMES = pl.Enum([USED, DUPLICATE, EXCLUDED, REJECTED, SKIPPED])
# A stored shape.
DOUBTS: dict[str, pl.DataType] = {
    "kind": pl.String(),
    "counted_once": pl.Boolean(),
    "source": pl.String(),
    "target": pl.String(),
    "amount": TRANSFERS["amount"],
    "currency": pl.String(),
    "file": pl.Int32(),
    "row": pl.Int32(),
    "time": TRANSFERS["timestamp"],
    "other_file": pl.Int32(),
    "other_row": pl.Int32(),
    "other_time": TRANSFERS["timestamp"],
}


@dataclass(frozen=True)
class Reconciled:
    transfers: pl.DataFrame
    # The postings as resolved, each with its `outcome`. A `partner` is the id of the row that a
    # duplicate is counted under, or of the other half of a reversal.
    rows: pl.DataFrame
    doubts: pl.DataFrame

    @property
    def lone_reversals(self) -> pl.DataFrame:
        """The `file` and `row` of each reversal whose original isn't among the rows."""
        if "reversal" not in self.rows.columns:
            return self.rows.select("file", "row").clear()
        lone = pl.col("reversal").is_not_null() & optional(self.rows, "verdict", pl.Categorical).is_null()
        return self.rows.filter(lone, outcome=EXCLUDED, partner=NONE).select("file", "row")

    @cached_property
    def endpoints(self) -> pl.DataFrame:
        """The `id` and `suffix` of each party that has no number."""
        scoped = self.rows.select("own", "other").filter(is_scoped(pl.col("other"))).unique().cast(pl.String)
        return scoped.select(id=pl.col("own") + pl.col("other"), suffix="other")


def reconcile(postings: pl.DataFrame, context: Context) -> Reconciled:
    rows = resolved(postings, context).with_row_index("id")
    rows = with_borrowed_currencies(rows)
    links = Links(rows, context)
    live = rows.filter(pl.col("verdict").is_null()) if "verdict" in rows.columns else rows
    live = without_repeats(live, links)
    reversed_pairs = undone(live, links)
    live = with_endpoints(
        without(live, pl.concat([reversed_pairs["id"], reversed_pairs["id_b"].drop_nulls()]))
    )
    transfers, cited = _transfers(live, rows, links)
    if (cited != NONE).any():
        transfers = with_other_rows(transfers, rows, cited, context)
    return Reconciled(
        without_empty(transfers.drop("id"), keep=TRANSFERS),
        _with_outcomes(rows, cited, reversed_pairs, links),
        _doubts(rows, links),
    )


def _transfers(live: pl.DataFrame, rows: pl.DataFrame, links: Links) -> tuple[pl.DataFrame, np.ndarray]:
    """The transfers and, for each further row of one, the id of the row that it is cited by."""
    cited = links.new_column()
    if live["listed"].all():
        transfers = from_lists(live)
    else:
        joined = join_statements(live, rows, links)
        shown = from_statements(joined, live, links.size)
        for view in VIEWS:
            further = (joined[view] != shown["id"]).fill_null(False)
            cited[joined[view].filter(further).to_numpy()] = shown["id"].filter(further).to_numpy()
        transfers = stacked(
            [from_lists(without(live.filter("listed"), joined["listed"].drop_nulls())), shown]
        )
    repeats = np.flatnonzero(links.repeats != NONE)
    roots = links.repeats[repeats]
    in_ledger = (
        np.isin(roots, live["id"].to_numpy(), kind="table")
        if len(roots) and len(live)
        else np.zeros(len(roots), bool)
    )
    cited[repeats[in_ledger]] = np.where(cited[roots] == NONE, roots, cited[roots])[in_ledger]
    return transfers, cited


def _with_outcomes(
    rows: pl.DataFrame, cited: np.ndarray, reversed_pairs: pl.DataFrame, links: Links
) -> pl.DataFrame:
    outcome = (
        pl.when(pl.Series(cited != NONE)).then(pl.lit(DUPLICATE, OUTCOMES)).otherwise(pl.lit(USED, OUTCOMES))
    )
    partner = cited
    if len(reversed_pairs):
        cancelled, partner = np.zeros(len(rows), bool), cited.copy()
        for one, other in (("id", "id_b"), ("id_b", "id")):
            halves = reversed_pairs.drop_nulls(one).cast(pl.Int32).fill_null(NONE)
            cancelled[halves[one].to_numpy()], partner[halves[one].to_numpy()] = (
                True,
                halves[other].to_numpy(),
            )
        repeats = np.flatnonzero((links.repeats != NONE) & cancelled[links.repeats])
        cancelled[repeats], partner[repeats] = True, partner[links.repeats[repeats]]
        outcome = pl.when(pl.Series(cancelled)).then(pl.lit(EXCLUDED, OUTCOMES)).otherwise(outcome)
    if "verdict" in rows.columns:
        outcome = pl.coalesce(pl.col("verdict").cast(pl.String).cast(OUTCOMES), outcome)
    return rows.with_columns(outcome=outcome, partner=pl.Series(partner))


def _doubts(rows: pl.DataFrame, links: Links) -> pl.DataFrame:
    if not links.doubts:
        return pl.DataFrame(schema=DOUBTS)
    pairs = pl.concat(links.doubts)
    one = from_lists(with_endpoints(rows[pairs["id"]])).rename({"timestamp": "time"})
    other = rows[pairs["id_b"]].select(other_file="file", other_row="row", other_time="instant")
    found = pl.concat([pairs.select("kind", "counted_once"), one, other], how="horizontal")
    return found.select(*DOUBTS).cast(DOUBTS)  # type: ignore[arg-type]
