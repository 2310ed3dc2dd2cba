"""The compiled walk through time in which each account is a pool of traced and untraced money.

Amounts are whole numbers of the smallest unit, so that an emptied account is exactly empty and
rounding can't carry a crumb of traced money into a later payment. Nothing is kept per transfer,
since filling such arrays would take longer than the walk.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

FIFO, LIFO, PRO_RATA, LOWEST_BALANCE = range(4)


class Course(NamedTuple):
    """The transfers as the walk meets them. Backward, payer and payee change places."""

    start: int
    end: int
    step: int
    payer: np.ndarray
    payee: np.ndarray
    amount: np.ndarray
    unit: float
    left: np.ndarray
    found: np.ndarray
    moves: np.ndarray
    seed: np.ndarray  # bool: all its money is traced
    stops: np.ndarray  # bool: its money goes no further than its payee


class Tally(NamedTuple):
    """Traced money, by account."""

    received: np.ndarray
    parked: np.ndarray  # received by transfers that stop
    kept: np.ndarray
    lost: np.ndarray  # when a balance fell by more than the transfers explain, or to an overdraft
    first_row: np.ndarray  # the ledger's first and last transfer that brought any
    last_row: np.ndarray


@njit(cache=True, nogil=True)
def run(course: Course, accounts: int, method: int, pair: np.ndarray, carried: np.ndarray) -> Tally:
    """Also adds up in `carried` what each `pair` of accounts passed on at each of the first hops."""
    hops = carried.shape[1] + 1  # the last stands for all later ones
    held, traced, taken = np.zeros(accounts), np.zeros((accounts, hops)), np.zeros(hops)
    received, parked, kept, lost = np.zeros((4, accounts))
    first_row, last_row = np.full(accounts, len(course.payer) - 1), np.zeros(accounts, np.int64)
    # FIFO and LIFO keep lots, oldest first: a size, and then the traced part by hop.
    # Untraced neighbours merge, which bounds their number.
    queued = method in (FIFO, LIFO)
    room = np.ones(accounts, np.int64)
    if queued:
        for payee in course.payee:
            room[payee] += 2
    base = np.cumsum(room) - room
    first, end = base.copy(), base.copy()
    lots = np.empty((room.sum(), 1 + hops))

    def put_lot(account: int, money: float, is_traced: bool) -> None:
        start, stop = first[account], end[account]
        if not is_traced and start < stop:
            marked = 0.0
            for hop in range(hops):
                marked += lots[stop - 1, 1 + hop]
            if marked == 0:
                lots[stop - 1, 0] += money
                return
        if start - base[account] > 2 * (stop - start):  # reuse the room of spent lots
            for lot in range(stop - start):
                for column in range(1 + hops):
                    lots[base[account] + lot, column] = lots[start + lot, column]
            first[account], stop = base[account], base[account] + stop - start
        lots[stop, 0], end[account] = money, stop + 1
        for hop in range(hops):
            lots[stop, 1 + hop] = taken[hop] if is_traced else 0.0

    def put(account: int, money: float, is_traced: bool) -> None:
        """Its traced part is what was last `taken`."""
        held[account] += money
        if queued:
            put_lot(account, money, is_traced)
        elif is_traced:
            for hop in range(hops):
                traced[account, hop] += taken[hop]

    def take_lots(account: int, money: float) -> None:
        while money > 0 and first[account] < end[account]:
            lot = first[account] if method == FIFO else end[account] - 1
            size = lots[lot, 0]
            if money < size:
                for hop in range(hops):
                    part = lots[lot, 1 + hop] / size * money
                    taken[hop] += part
                    lots[lot, 1 + hop] -= part
                lots[lot, 0] -= money
                return
            for hop in range(hops):
                taken[hop] += lots[lot, 1 + hop]
            money -= size
            if method == FIFO:
                first[account] += 1
            else:
                end[account] -= 1

    def take_share(account: int, money: float) -> None:
        marked = 0.0
        for hop in range(hops):
            marked += traced[account, hop]
        if marked == 0:
            return
        share = 1.0
        if money < held[account]:
            beyond_own = max(0.0, marked - (held[account] - money))
            share = money / held[account] if method == PRO_RATA else beyond_own / marked
        for hop in range(hops):
            taken[hop] = traced[account, hop] * share
            traced[account, hop] -= taken[hop]

    def take(account: int, money: float) -> float:
        for hop in range(hops):
            taken[hop] = 0.0
        if queued:
            take_lots(account, money)
        else:
            take_share(account, money)
        held[account] -= money
        total = 0.0
        for hop in range(hops):
            total += taken[hop]
        return total

    def bring_to(account: int, level: float) -> None:
        if level > held[account]:
            put(account, level - held[account], False)
        elif level < held[account]:
            lost[account] += take(account, held[account] - level)
        held[account] = level

    def move_a_hop_on() -> None:
        if hops > 1:
            taken[hops - 1] += taken[hops - 2]
            for hop in range(hops - 2, 0, -1):
                taken[hop] = taken[hop - 1]
            taken[0] = 0.0

    for row in range(course.start, course.end, course.step):
        if not course.moves[row]:
            continue
        payer, payee, money = course.payer[row], course.payee[row], np.rint(course.amount[row] * course.unit)
        left, found = course.left[row], course.found[row]
        bring_to(payee, max(found, 0.0))
        bring_to(payer, max(left + money, 0.0))
        if left < 0:
            bring_to(payer, money)
        moved = take(payer, money)
        if course.seed[row]:
            taken[:] = 0.0
            taken[0] = moved = money
        elif moved > 0:
            move_a_hop_on()
        if moved > 0:
            received[payee] += moved
            parked[payee] += moved * course.stops[row]
            first_row[payee] = np.minimum(first_row[payee], row)
            last_row[payee] = np.maximum(last_row[payee], row)
            for hop in range(hops - 1):
                carried[pair[row], hop] += taken[hop]
        put(payee, money, moved > 0 and not course.stops[row])
        if found < 0:
            bring_to(payee, max(found + money, 0.0))

    for account in range(accounts):
        kept[account] = take(account, np.inf)
    return Tally(received, parked, kept, lost, first_row, last_row)
