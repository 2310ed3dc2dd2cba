"""Where chosen transfers' money went, or where it came from.

The ledger's details may hold `source_balance` and `target_balance` (the statement's balance after
the transfer, or NaN), and `source_unseen` and `target_unseen` (that end's statement is missing).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from upline.errors import InputError
from upline.ledger.arrays import Ledger
from upline.ledger.money import DECIMALS
from upline.tracing import pools

METHODS = {"fifo": pools.FIFO, "lifo": pools.LIFO, "pro-rata": pools.PRO_RATA, "libr": pools.LOWEST_BALANCE}
OTHERS = "(other accounts)"


@dataclass(frozen=True)
class Trail:
    """One currency's traced money. In a backward trail, time and every transfer are reversed."""

    ledger: Ledger
    backward: bool
    starts: np.ndarray  # bool, by account
    carried: np.ndarray  # transfers by hops
    stops: np.ndarray  # bool, by transfer
    kept: np.ndarray  # by account
    lost: np.ndarray
    unit: float  # those amounts are in the smallest unit, of which this many make one

    @property
    def currency(self) -> str:
        return self.ledger.currencies[self.ledger.currency[0]]

    @cached_property
    def _rows(self) -> np.ndarray:
        return np.flatnonzero(self._traced > 0)

    @cached_property
    def _traced(self) -> np.ndarray:
        return self.carried[:, 0] if self.carried.shape[1] == 1 else self.carried.sum(axis=1)

    def accounts(self) -> pl.DataFrame:
        """A row for each account reached. `unseen` is the part of `holds` that we can't see it holding."""
        accounts, stopped = self.ledger.accounts, self._rows[self.stops[self._rows]]
        parked = self._sum_by_payee(stopped)
        blind = np.where(self.starts | (accounts.kinds == "cash").to_numpy(), 0, parked)
        money = {"received": self._sum_by_payee(self._rows), "holds": self.kept + self.lost + parked}
        table = pl.DataFrame(
            {
                "account": accounts.ids,
                **{name: _in_main_unit(amounts, self.unit) for name, amounts in money.items()},
                "currency": self.currency,
                "ends": self._endings(parked),
                "unseen": _in_main_unit(blind + self.lost, self.unit),
                **_period(self.ledger, self._rows),
            }
        )
        table = table.filter(pl.col("received") > 0).with_columns(
            ends=pl.when(pl.col("holds") > 0).then("ends").otherwise(pl.lit("passed on"))
        )
        return table.sort("holds", "received", "account", descending=[True, True, False])

    def flows(self, widest: int) -> pl.DataFrame:
        """Traced money by hop, payer and payee. Beyond the `widest` of a hop, payees are pooled."""
        ids, hops, named = self.ledger.accounts.ids, [], self.starts
        names = pl.concat([ids, pl.Series([OTHERS])])
        for hop in range(self.carried.shape[1] - 1):
            rows = np.flatnonzero(self.carried[:, hop] > 0)
            payer, payee, money = self.ledger.source[rows], self.ledger.target[rows], self.carried[rows, hop]
            payer = np.where(named[payer], payer, len(ids))
            named = np.zeros(len(ids), bool)
            named[np.argsort(-np.bincount(payee, money, len(ids)), kind="stable")[:widest]] = True
            ends = [payer, np.where(named[payee], payee, len(ids))][:: -1 if self.backward else 1]
            pairs = pl.DataFrame({"source": ends[0], "target": ends[1], "amount": money})
            pairs = pairs.group_by("source", "target").sum()
            pairs = pairs.with_columns(names.gather(pairs[end]).alias(end) for end in ("source", "target"))
            hops.append(pairs.select(pl.lit(hop + 1).alias("hop"), pl.all(), currency=pl.lit(self.currency)))
        flows = pl.concat(hops)
        flows = flows.with_columns(amount=_in_main_unit(flows["amount"].to_numpy(), self.unit)).filter(
            pl.col("amount") > 0
        )
        return flows.sort("hop", "amount", "source", "target", descending=[False, True, False, False])

    def _sum_by_payee(self, rows: np.ndarray) -> np.ndarray:
        return np.bincount(self.ledger.target[rows], self._traced[rows], len(self.starts)).astype(float)

    def _endings(self, parked: np.ndarray) -> np.ndarray:
        """What became of most of the money that each account is left with."""
        kinds = self.ledger.accounts.kinds.to_numpy().astype(str)
        endings = {
            "came back": self.starts,
            "cash": kinds == "cash",
            "intermediary": kinds == "intermediary",
            "no statement": parked > np.maximum(self.kept, self.lost),
            "own funds": np.full(len(kinds), self.backward),
            "gap in statement": self.lost > self.kept,
        }
        return np.select(list(endings.values()), list(endings), "still held")


def check_method(method: str, backward: bool) -> None:
    if method not in METHODS:
        raise InputError(f"There is no tracing method called {method!r}. Use {', '.join(METHODS)} or all.")
    if backward and method == "libr":
        raise InputError("The lowest intermediate balance only runs forward. Use fifo, lifo or pro-rata.")


def follow(
    ledger: Ledger, chosen: np.ndarray, method: str = "pro-rata", backward: bool = False, hops: int = 0
) -> list[Trail]:
    """A trail for each currency of the `chosen` transfers (a mask). `flows` can show the first `hops`."""
    check_method(method, backward)
    moves = (ledger.source != ledger.target) & (ledger.amount > 0)
    trails = []
    for currency in np.unique(ledger.currency[chosen & moves]):
        rows = moves & (ledger.currency == currency)
        part = ledger if rows.all() else ledger.take(rows)
        trails.append(_follow_currency(part, chosen[rows], METHODS[method], backward, hops))
    return trails


def _follow_currency(ledger: Ledger, seed: np.ndarray, method: int, backward: bool, hops: int) -> Trail:
    """Backward is forward on the reversed ledger. With the same holdings, it pairs the same transfers."""
    unit, size = _smallest_unit(ledger.amount), len(ledger.accounts)
    amount = np.rint(ledger.amount * unit)
    payers, payees = (
        np.rint(_detail(ledger, f"{end}_balance", np.nan) * unit) for end in ("source", "target")
    )
    left, found = pools.levels(ledger.source, ledger.target, amount, payers, payees, size)
    unseen = _detail(ledger, "source_unseen" if backward else "target_unseen", False)
    if backward:
        amount, left, found, seed, unseen = (
            _reversed(column) for column in (amount, found, left, seed, unseen)
        )
        ledger = _mirrored(ledger)
    starts = np.zeros(size, bool)
    starts[ledger.source[seed]] = True
    stops = unseen | (starts | ~ledger.accounts.can_be_suspect)[ledger.target]
    moves = ledger.source, ledger.target, amount, left, found
    carried, kept, lost = pools.run(*moves, size, seed, stops, method, hops + 1)
    if backward:
        kept, lost = kept + lost, np.zeros(size)
    return Trail(ledger, backward, starts, carried, stops, kept, lost, unit)


def paid_to(ledger: Ledger, chosen: np.ndarray) -> pl.DataFrame:
    """What each account got from the chosen transfers: account, amount, currency, first_at and last_at."""
    tables = []
    for code, currency in enumerate(ledger.currencies):
        rows = np.flatnonzero(chosen & (ledger.currency == code))
        unit = _smallest_unit(ledger.amount[rows])
        sums = np.bincount(ledger.target[rows], np.rint(ledger.amount[rows] * unit), len(ledger.accounts))
        table = pl.DataFrame({"account": ledger.accounts.ids, "amount": sums / unit, "currency": currency})
        tables.append(table.with_columns(**_period(ledger, rows)).filter(pl.col("amount") > 0))
    return pl.concat(tables)


def _period(ledger: Ledger, rows: np.ndarray) -> dict[str, pl.Series]:
    """Each account's first and last receipt among these transfers."""
    payee, time, period = ledger.target[rows], ledger.time[rows], {}
    for name, extreme, start in (
        ("first_at", np.minimum, time.max(initial=0)),
        ("last_at", np.maximum, time.min(initial=0)),
    ):
        moments = np.full(len(ledger.accounts), start)
        extreme.at(moments, payee, time)
        period[name] = pl.Series(moments).cast(pl.Datetime("us", "UTC")).dt.convert_time_zone(ledger.timezone)
    return period


def _in_main_unit(amount: np.ndarray, unit: float) -> np.ndarray:
    """To the nearest billionth. Python's rounding is exact where numpy's would spoil large sums."""
    return np.array([round(value, DECIMALS) for value in (amount / unit).tolist()], float)


def _smallest_unit(amount: np.ndarray) -> float:
    """Cents if every amount is whole in them, and otherwise the finest unit that the ledger keeps."""
    return 100.0 if np.array_equal(np.rint(amount * 100) / 100, amount) else 10.0**DECIMALS


def _detail(ledger: Ledger, name: str, missing: float) -> np.ndarray:
    return ledger.details[name] if name in ledger.details else np.full(len(ledger), missing)


def _reversed(column: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(column[::-1])


def _mirrored(ledger: Ledger) -> Ledger:
    columns = ledger.target, ledger.source, ledger.time, ledger.amount, ledger.currency
    source, target, time, amount, currency = map(_reversed, columns)
    return Ledger(ledger.accounts, source, target, time, amount, currency, ledger.currencies, ledger.timezone)
