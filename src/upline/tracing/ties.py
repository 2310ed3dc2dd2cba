"""The suspects as people, and the dealings between each two of them."""

import numpy as np
import polars as pl

from upline.ledger.arrays import DAY, Ledger

RANKS = {"investor": 0, "organizer": 1, "mule": 2, "agent": 3, "member": 4, "gambler": 5}
# The ranks that each of those can stand directly under.
UNDER = {1: (0,), 2: (1,), 3: (1, 3), 4: (1, 4), 5: (3,)}
MULE = RANKS["mule"]


def people(ledger: Ledger, suspects: pl.DataFrame) -> pl.DataFrame:
    """To account, role and id_number, adds `holder`, `person` (the holder's busiest account) and `rank`.

    Each mule's card stays apart, since cards bought from one person serve different masters.
    """
    size, position = len(ledger.accounts), ledger.accounts.positions(suspects["account"])
    busy = np.bincount(ledger.source, minlength=size) + np.bincount(ledger.target, minlength=size)
    number, role = pl.col("id_number").str.to_uppercase(), pl.col("role").str.to_lowercase()
    identified = (number.str.len_chars() > 0) & ~number.str.contains("*", literal=True)
    rows = suspects.with_columns(
        position=position, busy=busy[position], identified=identified.fill_null(False)
    )
    rows = rows.with_columns(
        holder=pl.when("identified").then("ID " + number).otherwise("no ID " + pl.col("account"))
    )
    rows = rows.sort("busy", "account", descending=[True, False])
    one_person = ["holder", pl.when(role == "mule").then("account")]
    rows = rows.with_columns(rank=role.replace_strict(_ranks(suspects["role"]), return_dtype=pl.Int64))
    return rows.with_columns(
        pl.col("position").first().over(one_person).alias("person"), pl.col("rank").first().over(one_person)
    ).sort("position")


def knows_roles(roles: pl.Series) -> bool:
    names = set(roles.str.to_lowercase())
    return names <= set(RANKS) and len(names) > 1


def _ranks(roles: pl.Series) -> dict[str, int]:
    """Of roles that Upline doesn't know, the rarer stands higher."""
    if knows_roles(roles):
        return RANKS
    counts = roles.str.to_lowercase().alias("role").value_counts().sort("count", "role")
    return {role: rank for rank, role in enumerate(counts["role"])}


def ties(ledger: Ledger, suspects: pl.DataFrame) -> pl.DataFrame:
    """A row for each ordered pair of `people` who deal with each other: `below` and `above`, if it is so."""
    dealings = _dealings(ledger, suspects)
    one_way = dealings.group_by("payer", "payee").agg(
        pl.col("value", "relayed").sum(), transfers=pl.len(), first=pl.col("day").min()
    )
    paid = one_way.rename({"payer": "below", "payee": "above"}).with_columns(paid="value")
    got = one_way.select("value", "transfers", "first", below="payee", above="payer")
    both = pl.concat([paid, got], how="diagonal").group_by("below", "above")
    pairs = both.agg(
        pl.col("value", "paid", "transfers", "relayed").sum(), pl.col("first").min(), ways=pl.len()
    )
    ranks = suspects.select("person", "rank").unique()
    for end in ("below", "above"):
        pairs = pairs.join(ranks.rename({"person": end, "rank": f"{end}_rank"}), on=end)
    # Someone joins with their first dealing with a higher rank, whether direct or relayed.
    upward = (pl.col("above_rank") < pl.col("below_rank")) | (pl.col("relayed") > 0)
    joined = pairs.filter(upward).group_by("below").agg(joined=pl.col("first").min())
    pairs = pairs.join(joined, on="below", how="left")
    pairs = pairs.join(joined.rename({"below": "above", "joined": "above_joined"}), on="above", how="left")
    return pairs.sort("below", "above")


def _dealings(ledger: Ledger, suspects: pl.DataFrame) -> pl.DataFrame:
    person, rank = np.full((2, len(ledger.accounts)), -1, np.int32)
    person[suspects["position"]], rank[suspects["position"]] = suspects["person"], suspects["rank"]
    payer, payee = person[ledger.source], person[ledger.target]
    rows = np.flatnonzero((payer >= 0) & (payee >= 0) & (payer != payee) & (ledger.amount > 0))
    payer, payee, value = payer[rows], payee[rows], ledger.value[rows]
    typical = np.median(value) if len(rows) else 1
    dealings = pl.DataFrame(
        {"payer": payer, "payee": payee, "value": value / typical, "day": ledger.time[rows] / DAY}
    )
    return dealings.with_columns(relayed=_relayed(dealings, rank[payer] - rank[payee]))


def _relayed(dealings: pl.DataFrame, rises: np.ndarray) -> np.ndarray:
    """Payments between equals that the payee sent on, unchanged and within a day, to someone else."""
    level = dealings.with_row_index().filter(rises == 0)
    onward = dealings.filter(rises >= 0).select("day", "value", payee="payer", onward="payee")
    onward = onward.join(level, on=["payee", "value"], how="semi", maintain_order="left")
    matched = level.join_asof(
        onward, on="day", by=["payee", "value"], strategy="forward", tolerance=1, check_sortedness=False
    )
    relayed = np.zeros(len(dealings), np.int32)
    relayed[matched.filter(pl.col("onward") != pl.col("payer"))["index"].to_numpy()] = 1
    return relayed
