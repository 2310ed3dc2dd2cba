"""One-to-one matching, nearest in time first. Every rule that joins two rows is a call of `pair_off`."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

# A burst of alike rows would give a square number of candidates. Each row looks at this many at a time.
WIDEST = 64
_TIME_BITS = np.uint64(34)
_NO_PAIRS = pl.DataFrame(schema={"id": pl.UInt32, "id_b": pl.UInt32})


@dataclass(frozen=True)
class Rule:
    """Rows that agree `on` some columns, lie within `window` microseconds by `clock`, and are `allowed`.

    In `allowed`, the right row's columns end in "_b".
    """

    on: Sequence[str]
    window: int = 0
    clock: pl.Expr = field(default_factory=lambda: pl.col("instant"))
    allowed: pl.Expr = field(default_factory=lambda: pl.lit(True))

    def columns(self) -> list[str]:
        named = [name.removesuffix("_b") for name in self.allowed.meta.root_names()]
        return list(dict.fromkeys(["id", "order", *self.on, *named]))


def pair_off(left: pl.DataFrame, right: pl.DataFrame, rule: Rule, apart: pl.DataFrame) -> pl.DataFrame:
    """Pairs `id`, `id_b` in which no row occurs twice, and none of those that people have ruled `apart`."""
    if left.is_empty() or right.is_empty():
        return _NO_PAIRS
    left, right = (
        side.select(*rule.columns(), at=rule.clock).drop_nulls(list(rule.on)) for side in (left, right)
    )
    found = [_NO_PAIRS]
    while len(left) and len(right):
        candidates, complete = _candidates(left, right, rule)
        if len(apart):
            candidates = candidates.join(apart, on=["id", "id_b"], how="anti")
        found.append(_nearest_first(candidates))
        if complete or found[-1].is_empty():
            break
        left, right = without(left, found[-1]["id"]), without(right, found[-1]["id_b"])
    return pl.concat(found)


def without(rows: pl.DataFrame, ids: pl.Series) -> pl.DataFrame:
    if ids.is_empty() or rows.is_empty():
        return rows
    return rows.filter(~np.isin(rows["id"].to_numpy(), ids.to_numpy(), kind="table"))


def _candidates(left: pl.DataFrame, right: pl.DataFrame, rule: Rule) -> tuple[pl.DataFrame, bool]:
    (left_keys, left_order), (right_keys, right_order) = (
        _sorted_keys(left, rule.on),
        _sorted_keys(right, rule.on),
    )
    reach = np.uint64(-(-rule.window // 10**6))
    first = np.searchsorted(right_keys, left_keys - reach)
    count = np.searchsorted(right_keys, left_keys + reach, side="right") - first
    complete = bool(count.max() <= WIDEST)
    if not complete:
        (left_keys, left_order), (right_keys, right_order) = (
            _sorted_keys(s, rule.on, True) for s in (left, right)
        )
        nth = np.arange(len(left_keys)) - np.searchsorted(left_keys, left_keys)
        start = np.searchsorted(right_keys, left_keys) + nth - WIDEST // 2
        first, count = np.clip(start, first, first + np.maximum(count - WIDEST, 0)), np.minimum(count, WIDEST)
    a = np.repeat(left_order, count)
    b = right_order[np.repeat(first - (np.cumsum(count) - count), count) + np.arange(len(a))]
    both = left[a].hstack(right[b].select(pl.all().name.suffix("_b")))
    gap = (pl.col("at") - pl.col("at_b")).abs()
    alike = [pl.col(name) == pl.col(f"{name}_b") for name in rule.on]
    both = both.filter(gap <= rule.window, *alike, rule.allowed)
    return both.select(gap.alias("gap"), "at", "order", "at_b", "order_b", "id", "id_b"), complete


def _sorted_keys(
    rows: pl.DataFrame, on: Sequence[str], stable: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """One number per row: a hash of what must agree, then the second. Near numbers are candidates."""
    hashes = rows.select(pl.col(on).to_physical()).hash_rows().to_numpy()
    seconds = (rows["at"].to_numpy() // 10**6 + 2**30).astype(np.uint64)
    keys = (hashes >> _TIME_BITS << _TIME_BITS) | seconds
    order = np.lexsort((rows["order"].to_numpy(), keys)) if stable else np.argsort(keys)
    return keys[order], order.astype(np.uint32)


def _nearest_first(candidates: pl.DataFrame) -> pl.DataFrame:
    if candidates.is_empty():
        return _NO_PAIRS
    a, b = candidates["id"].to_numpy(), candidates["id_b"].to_numpy()
    contested = (np.bincount(a)[a] > 1) | (np.bincount(b)[b] > 1)
    ranked = candidates.filter(contested).sort("gap", "at", "order", "at_b", "order_b", "id", "id_b")
    partners: dict[int, int] = {}
    taken: set[int] = set()
    for one, other in zip(ranked["id"].to_list(), ranked["id_b"].to_list(), strict=True):
        if one not in partners and other not in taken:
            partners[one] = other
            taken.add(other)
    chosen = pl.DataFrame([list(partners), list(partners.values())], _NO_PAIRS.schema, orient="col")
    return pl.concat([candidates.select("id", "id_b").filter(~contested), chosen])
