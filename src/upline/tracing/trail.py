"""Where chosen transfers' money went, or where it came from.

The ledger's details may hold `source_unseen` and `target_unseen`: that end's statement is missing.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from upline.errors import InputError
from upline.ledger.arrays import Ledger
from upline.ledger.money import DECIMALS
from upline.tracing import pools
from upline.tracing.books import Books, smallest_unit

METHODS = {"fifo": pools.FIFO, "lifo": pools.LIFO, "pro-rata": pools.PRO_RATA, "libr": pools.LOWEST_BALANCE}
OTHERS = "(other accounts)"


@dataclass(frozen=True)
class Trail:
    """One currency's traced money. In a backward trail, time and every transfer are reversed."""

    books: Books
    backward: bool
    starts: np.ndarray  # bool, by account
    tally: pools.Tally
    carried: np.ndarray  # pairs of accounts by hops

    def accounts(self) -> pl.DataFrame:
        """A row for each account reached. `unseen` is the part of `holds` that we can't see it holding."""
        ledger, tally, unit = self.books.ledger, self.tally, self.books.unit
        blind = np.where(self.starts | (ledger.accounts.kinds == "cash").to_numpy(), 0, tally.parked)
        table = pl.DataFrame(
            {
                "account": ledger.accounts.ids,
                "received": _in_main_unit(tally.received, unit),
                "holds": _in_main_unit(tally.kept + tally.lost + tally.parked, unit),
                "currency": self.books.currency,
                "ends": self._endings(),
                "unseen": _in_main_unit(blind if self.backward else blind + tally.lost, unit),
                **_period(ledger, tally.first_row, tally.last_row),
            }
        )
        table = table.filter(pl.col("received") > 0).with_columns(
            ends=pl.when(pl.col("holds") > 0).then("ends").otherwise(pl.lit("passed on"))
        )
        return table.sort("holds", "received", "account", descending=[True, True, False])

    def flows(self, widest: int) -> pl.DataFrame:
        """Traced money by hop, payer and payee. Beyond the `widest` of a hop, payees are pooled."""
        ledger, hops, named = self.books.ledger, [], self.starts
        size, order = len(ledger.accounts), -1 if self.backward else 1
        names = pl.concat([ledger.accounts.ids, pl.Series([OTHERS])])
        payer, payee = self.books.pairs[1:][::order]
        for hop, money in enumerate(self.carried.T, 1):
            payers, named = np.where(named[payer], payer, size), np.zeros(size, bool)
            named[np.argsort(-np.bincount(payee, money, size), kind="stable")[:widest]] = True
            source, target = [payers, np.where(named[payee], payee, size)][::order]
            pairs = pl.DataFrame({"source": source, "target": target, "amount": money})
            pairs = pairs.group_by("source", "target").sum()
            pairs = pairs.with_columns(names.gather(pairs[end]).alias(end) for end in ("source", "target"))
            hops.append(
                pairs.select(pl.lit(hop).alias("hop"), pl.all(), currency=pl.lit(self.books.currency))
            )
        flows = pl.concat(hops)
        flows = flows.with_columns(amount=_in_main_unit(flows["amount"].to_numpy(), self.books.unit))
        return flows.filter(pl.col("amount") > 0).sort(
            "hop", "amount", "source", "target", descending=[False, True, False, False]
        )

    def _endings(self) -> np.ndarray:
        """What became of most of the money that each account is left with."""
        kinds = self.books.ledger.accounts.kinds.to_numpy().astype(str)
        kept, lost = self.tally.kept, self.tally.lost
        endings = {
            "came back": self.starts,
            "cash": kinds == "cash",
            "intermediary": kinds == "intermediary",
            # Backward, money that no transfer brought is the account's own, however it got there.
            "no statement": self.tally.parked > (kept + lost if self.backward else np.maximum(kept, lost)),
            "own funds": np.full(len(kinds), self.backward),
            "gap in statement": lost > kept,
        }
        return np.select(list(endings.values()), list(endings), "still held")


def methods(backward: bool) -> list[str]:
    return [method for method in METHODS if method != "libr" or not backward]


def check_method(method: str, backward: bool) -> None:
    if method not in METHODS:
        raise InputError(f"There is no tracing method called {method!r}. Use {', '.join(METHODS)} or all.")
    if method not in methods(backward):
        raise InputError("The lowest intermediate balance only runs forward. Use fifo, lifo or pro-rata.")


def follow(
    books: Books, chosen: np.ndarray, method: str = "pro-rata", backward: bool = False, hops: int = 0
) -> Trail:
    """The trail of the `chosen` transfers (a mask). Its `flows` can show the first `hops`."""
    check_method(method, backward)
    course, size = _course(books, chosen & books.moves, backward), len(books.ledger.accounts)
    pair, payers = books.pairs[:2] if hops else np.empty((2, 0), np.int32)
    carried = np.zeros((len(payers), hops))
    tally = pools.run(course, size, METHODS[method], pair, carried)
    return Trail(books, backward, _among(course.payer[course.seed], size), tally, carried)


def _course(books: Books, seed: np.ndarray, backward: bool) -> pools.Course:
    """Backward is forward on the reversed ledger. With the same holdings, it pairs the same transfers."""
    ledger, seeds, step = books.ledger, np.flatnonzero(seed), -1 if backward else 1
    start, end = (seeds[-1], -1) if backward else (seeds[0], len(ledger))
    payer, payee = (ledger.source, ledger.target)[::step]
    left, found = (books.left, books.found)[::step]
    closed = _among(payer[seeds], len(ledger.accounts)) | ~ledger.accounts.can_be_suspect
    stops = closed[payee] | ledger.details.get("source_unseen" if backward else "target_unseen", False)
    return pools.Course(
        int(start), end, step, payer, payee, ledger.amount, books.unit, left, found, books.moves, seed, stops
    )


def _among(accounts: np.ndarray, size: int) -> np.ndarray:
    return np.bincount(accounts, minlength=size) > 0


def paid_to(ledger: Ledger, chosen: np.ndarray) -> pl.DataFrame:
    """What each account got from the chosen transfers: account, amount, currency, first_at and last_at."""
    tables, size = [], len(ledger.accounts)
    for code, currency in enumerate(ledger.currencies):
        own = chosen & (ledger.currency == code)
        rows, unit = np.flatnonzero(own), smallest_unit(ledger.amount, own)
        payee, first, last = ledger.target[rows], np.full(size, len(ledger) - 1), np.zeros(size, np.int64)
        np.minimum.at(first, payee, rows)
        np.maximum.at(last, payee, rows)
        sums = np.bincount(payee, np.rint(ledger.amount[rows] * unit), size)
        table = pl.DataFrame({"account": ledger.accounts.ids, "amount": sums / unit, "currency": currency})
        tables.append(table.with_columns(**_period(ledger, first, last)).filter(pl.col("amount") > 0))
    return pl.concat(tables)


def _period(ledger: Ledger, first_row: np.ndarray, last_row: np.ndarray) -> dict[str, pl.Series]:
    return {
        name: pl.Series(ledger.time[rows])
        .cast(pl.Datetime("us", "UTC"))
        .dt.convert_time_zone(ledger.timezone)
        for name, rows in (("first_at", first_row), ("last_at", last_row))
    }


def _in_main_unit(amount: np.ndarray, unit: float) -> np.ndarray:
    """To the nearest billionth. Python's rounding is exact where numpy's would spoil large sums."""
    return np.array([round(value, DECIMALS) for value in (amount / unit).tolist()], float)
