"""Each suspect's likely upline: a logistic score on every tie, and the surest that form a tree.

The weights were fitted on simulated rings, by `python -m tools.fit_uplines`.
"""

import heapq
import json
from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl

from upline.tracing.ties import MULE, RANKS, UNDER

WEIGHTS = Path(__file__).with_name("upline_weights.json")
SURE_ENOUGH = 0.5

_value, _transfers = pl.col("value"), pl.col("transfers")
_lead = pl.col("first") - pl.col("joined")
SIGNS = {
    "constant": pl.lit(1),
    "money": _value.log(),
    "transfers": _transfers.log(),
    "both ways": pl.col("ways") == 2,
    "share paid upward": pl.col("paid") / _value,
    "share of money": _value / _value.sum().over("below"),
    "share of transfers": _transfers / _transfers.sum().over("below"),
    "money against the largest tie": (_value / _value.max().over("below")).log(),
    "upline is busier": (pl.col("above_ties") / pl.col("below_ties")).log(),
    "on the widest way down": pl.col("widest"),
    "on the busiest way down": pl.col("busiest"),
    "relayed": pl.col("relayed") > 0,
    "relayed often": pl.col("relayed") / _transfers,
    "began before joining": _lead < -1,
    "began on joining": (-_lead.abs() / 20).exp(),
    "upline joined first": pl.col("above_joined") < pl.col("joined"),
}


def candidates(ties: pl.DataFrame, known_roles: bool) -> pl.DataFrame:
    """The ties that the ranks allow, each with its `link` (which weights apply) and its `SIGNS`."""
    low, high = pl.col("below_rank"), pl.col("above_rank")
    counts = ties.group_by("below").agg(below_ties=pl.len())
    ties = ties.join(counts, on="below").join(
        counts.select(above="below", above_ties="below_ties"), on="above"
    )
    if known_roles:
        allowed = pl.any_horizontal((low == rank) & high.is_in(above) for rank, above in UNDER.items())
        link, top = low.replace_strict({rank: role for role, rank in RANKS.items()}), RANKS["organizer"]
    elif ties["below_rank"].n_unique() > 1:
        allowed, link, top = high < low, pl.lit("unknown roles"), 0
    else:
        allowed, link, top = high == low, pl.lit("one role"), -1
    ties = ties.filter(allowed).sort("below", "above")
    ties = ties.with_columns(
        widest=_ways_down(ties, "value", top), busiest=_ways_down(ties, "transfers", top)
    )
    signs = (sign.cast(pl.Float64).fill_null(0) for sign in SIGNS.values())
    return ties.with_columns(
        link=link, signs=pl.concat_arr(s.alias(n) for s, n in zip(signs, SIGNS, strict=True))
    )


def _ways_down(ties: pl.DataFrame, strength: str, top: int) -> np.ndarray:
    """The strongest tree that grows from the top ranks. It tells which of two equals is above."""
    frontier: list[tuple[float, int, int]] = []
    under: dict[int, list] = defaultdict(list)
    for row, (below, above, rank, weight) in enumerate(
        ties.select("below", "above", "above_rank", strength).rows()
    ):
        (frontier if rank <= top else under[above]).append((-weight, row, below))
    heapq.heapify(frontier)
    chosen, reached = np.zeros(len(ties), bool), set()
    while frontier:
        _, row, below = heapq.heappop(frontier)
        if below not in reached:
            reached.add(below)
            chosen[row] = True
            for tie in under[below]:
                heapq.heappush(frontier, tie)
    return chosen


def likely_uplines(ties: pl.DataFrame, known_roles: bool) -> pl.DataFrame:
    """below, above, confidence and transfers. Nobody has two uplines, or stands above themselves."""
    found, weights = candidates(ties, known_roles), json.loads(WEIGHTS.read_bytes())
    score = np.zeros(len(found))
    for link, weight in weights.items():
        rows = (found["link"] == link).to_numpy()
        score[rows] = found["signs"].to_numpy()[rows] @ [weight[sign] for sign in SIGNS]
    # Someone's ties compete with each other, and with having no upline in the records.
    odds = pl.col("odds")
    found = found.with_columns(odds=np.exp(score.clip(-50, 50)))
    found = found.with_columns(confidence=(odds / (1 + odds.sum().over("below"))).round(2).clip(0, 0.99))
    found = found.filter(pl.col("confidence") > SURE_ENOUGH).sort(
        "confidence", descending=True, maintain_order=True
    )
    return found.filter(_without_cycles(found)).select("below", "above", "confidence", "transfers")


def _without_cycles(links: pl.DataFrame) -> np.ndarray:
    upline: dict[int, int] = {}
    for below, above in links.select("below", "above").rows():
        top = above
        while top in upline:
            top = upline[top]
        if top != below:
            upline[below] = above
    return links["below"].is_in(list(upline)).to_numpy()


def ring_ties(ties: pl.DataFrame, links: pl.DataFrame, known_roles: bool) -> pl.DataFrame:
    """The ties that hold a ring together, once each. Among the lower ranks, others are mostly friendships."""
    ends = (
        pl.min_horizontal("below", "above").alias("one"),
        pl.max_horizontal("below", "above").alias("other"),
    )
    low, high = pl.col("below_rank"), pl.col("above_rank")
    inner = (high == MULE) | (pl.max_horizontal(low, high) < MULE) | (not known_roles)
    kept = pl.concat([ties.filter(inner), ties.join(links, on=["below", "above"], how="semi")])
    return kept.select(*ends, "value").unique(["one", "other"]).sort("one", "other")
