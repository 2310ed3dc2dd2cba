"""What every trace of one currency starts from: whole amounts, and the balances around each transfer.

The ledger's details may hold `source_balance` and `target_balance`: the statement's balance after
the transfer, or NaN.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit

from upline.ledger.arrays import Ledger
from upline.ledger.money import DECIMALS

_SCATTER = 0x61C8864680B583EB  # Fibonacci hashing


@dataclass(frozen=True)
class Books:
    ledger: Ledger
    currency: str
    moves: np.ndarray  # bool, by transfer: it moves this currency from one account to another
    unit: float  # amounts are counted in the smallest unit, of which this many make one
    left: np.ndarray  # each payer's balance just after the transfer
    found: np.ndarray  # each payee's just before it

    @cached_property
    def pairs(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The number of each transfer's pair of accounts, and each pair's payer and payee."""
        return _numbered(self.ledger.source, self.ledger.target)


def books_of(ledger: Ledger, chosen: np.ndarray) -> list[Books]:
    """For each currency of the `chosen` transfers (a mask)."""
    moving, books = (ledger.source != ledger.target) & (ledger.amount > 0), []
    payers, payees = (ledger.details.get(f"{end}_balance", np.empty(0)) for end in ("source", "target"))
    size = len(ledger.accounts)
    for code in np.unique(ledger.currency[chosen & moving]):
        moves = moving & (ledger.currency == code)
        unit = smallest_unit(ledger.amount, moves)
        left, found = np.empty((2, len(ledger)))  # numpy asks for large pages, which fill far sooner
        _fill(left, found, ledger.source, ledger.target, ledger.amount, payers, payees, moves, unit, size)
        books.append(Books(ledger, ledger.currencies[code], moves, unit, left, found))
    return books


@njit(cache=True, nogil=True)
def smallest_unit(amount: np.ndarray, chosen: np.ndarray) -> float:
    """Cents if every chosen amount is whole in them, and otherwise the finest unit that the ledger keeps."""
    for row in range(len(amount)):
        if chosen[row] and np.rint(amount[row] * 100) / 100 != amount[row]:
            return 10.0**DECIMALS
    return 100.0


@njit(cache=True, nogil=True)
def _fill(
    left: np.ndarray,
    found: np.ndarray,
    source: np.ndarray,
    target: np.ndarray,
    amount: np.ndarray,
    source_balance: np.ndarray,
    target_balance: np.ndarray,
    moves: np.ndarray,
    unit: float,
    accounts: int,
) -> None:
    """A statement decides where there is one. Elsewhere an account holds what it was seen to get and keep."""
    held = np.zeros(accounts)
    for row in range(len(amount)):
        if not moves[row]:
            continue
        payer, payee, money = source[row], target[row], np.rint(amount[row] * unit)
        left[row], found[row] = held[payer] - money, held[payee]
        if len(source_balance) and not np.isnan(source_balance[row]):
            left[row] = np.rint(source_balance[row] * unit)
        if len(target_balance) and not np.isnan(target_balance[row]):
            found[row] = np.rint(target_balance[row] * unit) - money
        held[payer], held[payee] = max(left[row], 0.0), max(found[row] + money, 0.0)


@njit(cache=True, nogil=True)
def _numbered(source: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """By a hash table of our own, since numba's dictionary takes longer than the trace itself."""
    bits = 1 + int(np.ceil(np.log2(len(source) + 1)))
    pair, table = np.empty(len(source), np.int32), np.zeros(1 << bits, np.int32)
    keys, count = np.empty(len(source) + 1, np.int64), 0
    for row in range(len(source)):
        key = np.int64(source[row]) << 32 | target[row]
        slot = ((key * _SCATTER) >> (64 - bits)) & (len(table) - 1)
        while table[slot] and keys[table[slot]] != key:
            slot = (slot + 1) & (len(table) - 1)
        if not table[slot]:
            count += 1
            table[slot], keys[count] = count, key
        pair[row] = table[slot] - 1
    return pair, keys[1 : count + 1] >> 32, keys[1 : count + 1] & 0xFFFFFFFF
