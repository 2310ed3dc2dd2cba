"""The compiled walk through time in which each account is a pool of traced and untraced money.

Amounts are whole numbers of the smallest unit, so that an emptied account is exactly empty and
rounding can't carry a crumb of traced money into a later payment.
"""

import numpy as np
from numba import njit

FIFO, LIFO, PRO_RATA, LOWEST_BALANCE = range(4)
UNTRACED = -1


@njit(cache=True, nogil=True)
def levels(
    source: np.ndarray,
    target: np.ndarray,
    amount: np.ndarray,
    source_balance: np.ndarray,
    target_balance: np.ndarray,
    accounts: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Each payer's balance just after a transfer, and each payee's just before it.

    A statement decides where there is one. Elsewhere an account holds what it was seen to get and keep.
    """
    held = np.zeros(accounts)
    left, found = np.empty(len(amount)), np.empty(len(amount))
    for row in range(len(amount)):
        payer, payee = source[row], target[row]
        left[row] = held[payer] - amount[row] if np.isnan(source_balance[row]) else source_balance[row]
        found[row] = held[payee] if np.isnan(target_balance[row]) else target_balance[row] - amount[row]
        held[payer], held[payee] = max(left[row], 0.0), max(found[row] + amount[row], 0.0)
    return left, found


@njit(cache=True, nogil=True)
def run(
    source: np.ndarray,
    target: np.ndarray,
    amount: np.ndarray,
    left: np.ndarray,
    found: np.ndarray,
    accounts: int,
    seed: np.ndarray,
    stops: np.ndarray,
    method: int,
    hops: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The traced money in each transfer, by hop; and for each account, what it holds and what it lost.

    Money is lost when a balance falls by more than the transfers explain, or repays an overdraft. It goes no
    further than the payee of a transfer that `stops`. The last hop stands for all later ones.
    """
    carried = np.zeros((len(amount), hops))
    held, traced, lost = np.zeros(accounts), np.zeros((accounts, hops)), np.zeros(accounts)
    taken = np.zeros(hops)
    # FIFO and LIFO keep lots, oldest first. Untraced neighbours merge, which bounds their number.
    queued = method in (FIFO, LIFO)
    room = np.ones(accounts, np.int64)
    if queued:
        for payee in target:
            room[payee] += 2
    base = np.cumsum(room) - room
    first, end = base.copy(), base.copy()
    lot_size, lot_row = np.empty(room.sum()), np.empty(room.sum(), np.int32)

    def put(account: int, money: float, row: int) -> None:
        held[account] += money
        if not queued:
            if row != UNTRACED:
                for hop in range(hops):
                    traced[account, hop] += carried[row, hop]
            return
        if first[account] == end[account]:
            first[account] = end[account] = base[account]
        elif row == UNTRACED and lot_row[end[account] - 1] == UNTRACED:
            lot_size[end[account] - 1] += money
            return
        lot_size[end[account]], lot_row[end[account]] = money, row
        end[account] += 1

    def take_lots(account: int, money: float) -> None:
        while money > 0 and first[account] < end[account]:
            lot = first[account] if method == FIFO else end[account] - 1
            part, row = min(money, lot_size[lot]), lot_row[lot]
            if row != UNTRACED:
                for hop in range(hops):
                    taken[hop] += carried[row, hop] * (part / amount[row])
            money -= part
            lot_size[lot] -= part
            if lot_size[lot] == 0 and method == FIFO:
                first[account] += 1
            elif lot_size[lot] == 0:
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
            put(account, level - held[account], UNTRACED)
        elif level < held[account]:
            lost[account] += take(account, held[account] - level)
        held[account] = level

    for row in range(len(amount)):
        payer, payee, money = source[row], target[row], amount[row]
        bring_to(payer, max(left[row] + money, 0.0))
        if left[row] < 0:
            bring_to(payer, money)
        moved = take(payer, money)
        if seed[row]:
            carried[row, 0] = moved = money
        elif moved > 0:
            for hop in range(hops):
                carried[row, min(hop + 1, hops - 1)] += taken[hop]
        bring_to(payee, max(found[row], 0.0))
        put(payee, money, row if moved > 0 and not stops[row] else UNTRACED)
        if found[row] < 0:
            bring_to(payee, max(found[row] + money, 0.0))

    kept = np.zeros(accounts)
    for account in range(accounts):
        kept[account] = take(account, np.inf)
    return carried, kept, lost
