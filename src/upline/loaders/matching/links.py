"""The record of one reconciliation: which rows repeat which, and which matches are in doubt."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from upline.loaders.matching.context import Context
from upline.loaders.matching.pairing import Rule, pair_off, without

NONE = -1
REPEAT, LATE, WALLET, UNNAMED = "repeat", "late", "wallet", "unnamed"


class Links:
    """Rows are known by `id`, their position in `rows`."""

    def __init__(self, rows: pl.DataFrame, context: Context) -> None:
        self.context = context
        self.size = len(rows)
        # For a row that another file of the same account repeats, the row that stands for both.
        self.repeats = self.new_column()
        self.doubts: list[pl.DataFrame] = []
        self._rulings = _with_ids(context.ruled_rows, rows)

    def new_column(self) -> np.ndarray:
        return np.full(self.size, NONE, np.int32)

    def doubt(self, pairs: pl.DataFrame, kind: str, counted_once: bool = True) -> None:
        """Put these pairs before a person, unless one has ruled on them."""
        if len(pairs):
            open_pairs = pairs.select("id", "id_b").join(self._ruled(), on=["id", "id_b"], how="anti")
            self.doubts.append(open_pairs.with_columns(kind=pl.lit(kind), counted_once=counted_once))

    def _ruled(self) -> pl.DataFrame:
        """A ruling holds for every row that repeats one of its two, either way round."""
        ruled = self._rulings
        if len(ruled):
            ends = {end: ruled[end].to_numpy() for end in ("id", "id_b")}
            roots = {
                end: np.where(self.repeats[at] == NONE, at, self.repeats[at]) for end, at in ends.items()
            }
            ruled = ruled.with_columns(pl.Series(end, at, pl.UInt32) for end, at in roots.items())
        return pl.concat([ruled, ruled.with_columns(id="id_b", id_b="id")])

    def ruled(self, same: bool, kinds: Iterable[str] = (REPEAT, LATE, WALLET, UNNAMED)) -> pl.DataFrame:
        if self._rulings.is_empty():
            return self._rulings
        return self._ruled().filter(pl.col("same") == same, pl.col("kind").is_in(list(kinds)))


class Pool:
    """Two sets of rows, which shrink as rule after rule pairs them off."""

    def __init__(self, left: pl.DataFrame, right: pl.DataFrame, links: Links) -> None:
        self.left, self.right, self.links = left, right, links
        self._apart = links.ruled(same=False)
        self._pairs = [pl.DataFrame(schema={"id": pl.UInt32, "id_b": pl.UInt32})]

    @property
    def is_spent(self) -> bool:
        return self.left.is_empty() or self.right.is_empty()

    @property
    def pairs(self) -> pl.DataFrame:
        return pl.concat(self._pairs)

    def find(self, rule: Rule, left: pl.Expr | None = None, right: pl.Expr | None = None) -> pl.DataFrame:
        """The pairs that the rule would make among the rows that pass these filters."""
        if self.is_spent:
            return self._pairs[0]
        ones = self.left if left is None else self.left.filter(left)
        return pair_off(ones, self.right if right is None else self.right.filter(right), rule, self._apart)

    def match(self, rule: Rule, left: pl.Expr | None = None, right: pl.Expr | None = None) -> pl.DataFrame:
        return self.take(self.find(rule, left, right))

    def take(self, pairs: pl.DataFrame) -> pl.DataFrame:
        self._pairs.append(pairs)
        self.left, self.right = without(self.left, pairs["id"]), without(self.right, pairs["id_b"])
        return pairs

    def take_confirmed(self, *kinds: str) -> None:
        """A person's word comes before every rule."""
        for one, other in self.links.ruled(True, kinds).select("id", "id_b").rows():
            if one in self.left["id"] and other in self.right["id"]:
                self.take(pl.DataFrame([(one, other)], self._pairs[0].schema, orient="row"))


def _with_ids(rulings: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    places = (rows if len(rulings) else rows.clear()).select("id", "file", "row")
    others = places.select(id_b="id", other_file="file", other_row="row")
    ruled = rulings.join(places, on=["file", "row"], maintain_order="left")
    return ruled.join(others, on=["other_file", "other_row"], maintain_order="left").select(
        "id", "id_b", "kind", "same"
    )
