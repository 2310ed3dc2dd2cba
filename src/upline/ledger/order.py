"""The one total order of transfers.

By time. Within a tie, as the statements have it; where they are silent, receipts come before the
payments that they could fund, and then larger amounts first. Account ids decide only between
transfers that are alike in all of this, so the order never depends on how files were loaded.
"""

import heapq

import numpy as np
from numba import njit
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components


def total_order(
    source: np.ndarray,
    target: np.ndarray,
    time: np.ndarray,
    amount: np.ndarray,
    currency: np.ndarray,
    source_order: np.ndarray | None = None,
    target_order: np.ndarray | None = None,
) -> np.ndarray:
    """The positions of the transfers, earliest first."""
    order = np.argsort(time)
    same_as_next = np.diff(time[order]) == 0
    if not same_as_next.any():
        return order
    slots = np.flatnonzero(np.r_[same_as_next, False] | np.r_[False, same_as_next])
    tied = order[slots]
    moment = np.cumsum(np.r_[0, np.diff(time[tied]) != 0])
    payer, payee = _parties_at_moment(moment, source[tied], target[tied])
    depth = _funding_depth(payer, payee)
    keys = target[tied], source[tied], currency[tied], -amount[tied], depth[payee], depth[payer], moment
    ranked = np.lexsort(keys)
    tied, payer, payee = tied[ranked], payer[ranked], payee[ranked]
    if source_order is not None and target_order is not None:
        tied = tied[_follow_statements(moment, payer, payee, source_order[tied], target_order[tied])]
    order[slots] = tied
    return order


def _parties_at_moment(moment: np.ndarray, source: np.ndarray, target: np.ndarray) -> list[np.ndarray]:
    """Number each (moment, account), so that all ties form one graph of separate pieces."""
    accounts = int(max(source.max(), target.max())) + 1
    keys = np.r_[moment * accounts + source, moment * accounts + target]
    return np.split(np.unique(keys, return_inverse=True)[1], 2)


def _funding_depth(payer: np.ndarray, payee: np.ndarray) -> np.ndarray:
    """The longest chain of payments that leads to each party. Parties on a cycle share a depth."""
    size = int(max(payer.max(), payee.max())) + 1
    payments = coo_array((np.ones(len(payer), bool), (payer, payee)), shape=(size, size))
    count, cycle = connected_components(payments, connection="strong")
    across = cycle[payer] != cycle[payee]
    starts, ends = _adjacency(cycle[payer[across]], cycle[payee[across]], count)
    return _longest_chains(starts, ends)[cycle]


def _follow_statements(
    moment: np.ndarray, payer: np.ndarray, payee: np.ndarray, paid_at: np.ndarray, received_at: np.ndarray
) -> np.ndarray:
    """Reorder as little as possible, so that each statement's own sequence holds."""
    transfer = np.tile(np.arange(len(payer)), 2)
    party, place = np.r_[payer, payee], np.r_[paid_at, received_at]
    told = np.flatnonzero(place >= 0)
    told = told[np.lexsort((place[told], party[told]))]
    before, after = transfer[told[:-1]], transfer[told[1:]]
    linked = (np.diff(party[told]) == 0) & (before != after)
    return _earliest_first(*_adjacency(before[linked], after[linked], len(payer)), moment)


def _adjacency(tails: np.ndarray, heads: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    starts = np.r_[0, np.cumsum(np.bincount(tails, minlength=size))]
    return starts, heads[np.argsort(tails, kind="stable")].astype(np.int64)


@njit(cache=True)
def _waiting(ends: np.ndarray, size: int) -> np.ndarray:
    waiting = np.zeros(size, np.int64)
    for end in ends:
        waiting[end] += 1
    return waiting


@njit(cache=True)
def _longest_chains(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    size = len(starts) - 1
    waiting, depth = _waiting(ends, size), np.zeros(size, np.int64)
    ready = [node for node in range(size) if waiting[node] == 0]
    while ready:
        node = ready.pop()
        for end in ends[starts[node] : starts[node + 1]]:
            depth[end] = max(depth[end], depth[node] + 1)
            waiting[end] -= 1
            if waiting[end] == 0:
                ready.append(end)
    return depth


@njit(cache=True)
def _earliest_first(starts: np.ndarray, ends: np.ndarray, moment: np.ndarray) -> np.ndarray:
    size = len(starts) - 1
    waiting, order = _waiting(ends, size), np.empty(size, np.int64)
    ready = [np.int64(0) for _ in range(0)]
    opened = stuck = 0
    for slot in range(size):
        while opened < size and moment[opened] == moment[slot]:
            if waiting[opened] == 0:
                heapq.heappush(ready, np.int64(opened))
            opened += 1
        if not ready:
            # Two statements contradict each other: the earliest transfer left goes first.
            while waiting[stuck] <= 0:
                stuck += 1
            waiting[stuck] = 0
            ready.append(np.int64(stuck))
        node = order[slot] = heapq.heappop(ready)
        for end in ends[starts[node] : starts[node + 1]]:
            waiting[end] -= 1
            if waiting[end] == 0:
                heapq.heappush(ready, end)
    return order
