"""Money by day, week, month or year: whichever gives a readable number of steps."""

import threading
from datetime import timedelta

import numpy as np
import polars as pl

from upline.graph.database import Graph, Row
from upline.graph.ledger_reads import read_accounts, read_ledger
from upline.graph.shelf import GraphShelf
from upline.graph.state import State
from upline.graph.views.accounts import role_of
from upline.ledger.money import PLACES, to_decimal

# For each step, its name in polars and the longest time that is shown in it.
STEPS = {"day": ("1d", 130), "week": ("1w", 3 * 365), "month": ("1mo", 15 * 365), "year": ("1y", 10**7)}
TRANSFERS_AT_ONCE = 4_000_000
_PLACES = {f"place{i}": (f"coalesce(t.exact[{i}], 0)", np.int64) for i in range(PLACES)}
_READING = threading.Lock()  # a second page waits for the first one's read, and doesn't repeat it
_SUMMED = [*_PLACES, "transfers"]


def of_account(graph: Graph, state: State, account: str) -> list[Row]:
    """What it received and what it paid, apart from what it paid itself."""
    places = ", ".join(f"collect({cypher}) AS {name}" for name, (cypher, _) in _PLACES.items())
    sides = graph.read(
        f"""MATCH (a:Account {{id: $account}})-[t:TRANSFER]-(b) WHERE b <> a
        RETURN CASE startNode(t) WHEN a THEN 'paid' ELSE 'received' END AS direction, t.currency AS currency,
               collect(t.timestamp.epochSeconds) AS time, {places}""",
        account=account,
    )
    if not sides:
        return []
    transfers = pl.concat(pl.DataFrame(side) for side in sides)
    keys = ["currency", "direction"]
    return _rows(_in_steps(_by_day(transfers, keys, state), keys), keys)


def by_role(graph: Graph, state: State) -> list[Row]:
    """What the accounts of each role received."""
    receipts = _kept_receipts(graph, state)
    if receipts.is_empty():
        return []
    roles = graph.read(
        f"""MATCH (a:Account) WITH a, {role_of("a")} AS role WHERE role IS NOT NULL
        RETURN collect(a.id) AS account, collect(role) AS role"""
    )[0]
    known = pl.DataFrame(roles, schema={"account": pl.String, "role": pl.String})
    return _rows(receipts.join(known, on="account", how="left"), ["currency", "role"])


def _kept_receipts(graph: Graph, state: State) -> pl.DataFrame:
    # Kept by account and not by role, so that a new label or run doesn't mean reading every transfer.
    shelf = GraphShelf(graph, state)
    with _READING:
        if kept := shelf.get("receipts"):
            return pl.read_ipc(kept["table"].tobytes())
        receipts = _read_receipts(graph, state)
        if len(receipts):
            table = receipts.write_ipc(None, compression="zstd").getbuffer()
            shelf["receipts"] = {"table": np.frombuffer(table, np.uint8)}
        return receipts


def _read_receipts(graph: Graph, state: State) -> pl.DataFrame:
    accounts, keys, days = read_accounts(graph), ["currency", "account"], []
    batch = accounts.payments.cumsum() // TRANSFERS_AT_ONCE
    for number in np.unique(batch[accounts.payments > 0]):
        ledger = read_ledger(graph, accounts, state.settings, _PLACES, np.flatnonzero(batch == number))
        transfers = pl.DataFrame({name: ledger.details[name] for name in _PLACES}).with_columns(
            time=ledger.time // 10**6,
            account=accounts.ids.gather(ledger.target),
            currency=pl.Series(ledger.currencies).gather(ledger.currency),
        )
        days.append(_by_day(transfers, keys, state))
    return _in_steps(pl.concat(days), keys) if days else pl.DataFrame()


def _by_day(transfers: pl.DataFrame, keys: list[str], state: State) -> pl.DataFrame:
    day = pl.from_epoch("time").dt.convert_time_zone(state.settings.timezone or "UTC").dt.date()
    return transfers.group_by(*keys, day=day).agg(pl.sum(*_PLACES), transfers=pl.len().cast(pl.Int64))


def _in_steps(days: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    span = days.select(pl.max("day") - pl.min("day")).item()
    step = next(name for name, (_, longest) in STEPS.items() if span <= timedelta(days=longest))
    steps = days.group_by(*keys, start=pl.col("day").dt.truncate(STEPS[step][0]))
    return steps.agg(pl.sum(*_SUMMED), first=pl.min("day"), last=pl.max("day")).with_columns(
        step=pl.lit(step)
    )


def _rows(steps: pl.DataFrame, keys: list[str]) -> list[Row]:
    totals = steps.group_by("step", "start", *keys).agg(pl.sum(*_SUMMED), pl.min("first"), pl.max("last"))
    rows = totals.sort("start", *keys).select(pl.exclude(*_PLACES), amount=pl.concat_list(*_PLACES))
    return [row | {"amount": to_decimal(row["amount"])} for row in rows.to_dicts()]
