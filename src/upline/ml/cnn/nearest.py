"""For each account, the accounts with the nearest vectors among those within three hops of it.

A small neighbourhood is searched in full. Past a hub, three hops hold most of the case, so the search
turns round: it shortlists the nearest vectors anywhere, and keeps those shown to be within three hops.
It may then miss a near account, but never takes one from further away.
"""

import numpy as np
from numba import njit
from scipy.sparse import coo_array, csr_array
from threadpoolctl import threadpool_limits

from upline.ledger.arrays import Ledger

HOPS = 3
NOBODY = -1
SEARCHED_IN_FULL = 2048  # accounts in a neighbourhood
HUB_DEGREE, MOST_HUBS = 256, 512
SHORTLIST = 128
# A shortlist is picked from this many accounts, so it is exact in a case no larger.
COMPARED = 12_000


def nearest_accounts(ledger: Ledger, vectors: np.ndarray, accounts: np.ndarray, count: int) -> np.ndarray:
    """A row of `count` for each of `accounts`, nearest first, padded with `NOBODY`."""
    links = _links(ledger)
    degree = np.diff(links.indptr)
    hubs = np.argsort(-degree, kind="stable")[: min((degree > HUB_DEGREE).sum(), MOST_HUBS)]
    with threadpool_limits(1):
        shortlists = _shortlists(vectors, accounts)
    starts, ends = links.indptr.astype(np.int64), links.indices.astype(np.int32)
    near_hubs = _hubs_within_reach(starts, ends, hubs)
    return _search(starts, ends, near_hubs, vectors, accounts.astype(np.int64), shortlists, count)


def _links(ledger: Ledger) -> csr_array:
    size = len(ledger.accounts)
    paid = coo_array((np.ones(len(ledger), bool), (ledger.source, ledger.target)), (size, size)).tocsr()
    return paid + paid.T


def _shortlists(vectors: np.ndarray, accounts: np.ndarray) -> np.ndarray:
    """The nearest vectors, in no order, looked for in the cells around each account's own."""
    cells = _cells(vectors, np.arange(len(vectors)))
    centres = np.array([vectors[cell].mean(axis=0) for cell in cells])
    sizes, cell_of = np.array([len(cell) for cell in cells]), np.empty(len(vectors), int)
    cell_of[np.concatenate(cells)] = np.repeat(np.arange(len(cells)), sizes)
    width, asked_in = min(SHORTLIST, len(vectors)), cell_of[accounts]
    shortlists = np.empty((len(accounts), width), np.int32)
    for cell in np.unique(asked_in):
        around = np.argsort(((centres - centres[cell]) ** 2).sum(axis=1))
        around = around[np.cumsum(sizes[around]) <= COMPARED]
        candidates = np.concatenate([cells[other] for other in around])
        theirs, asking = vectors[candidates], asked_in == cell
        distances = (theirs**2).sum(axis=1) - 2 * vectors[accounts[asking]] @ theirs.T
        shortlists[asking] = candidates[np.argpartition(distances, width - 1)[:, :width]]
    return shortlists


def _cells(vectors: np.ndarray, members: np.ndarray) -> list[np.ndarray]:
    """Halve the accounts along their direction of greatest spread, until the parts are small."""
    if len(members) <= 512:
        return [members]
    centred = vectors[members] - vectors[members].mean(axis=0)
    direction = centred[0]
    for _ in range(4):
        direction = (centred @ direction) @ centred
        direction /= np.linalg.norm(direction) + 1e-30
    halves = np.array_split(members[np.argsort(centred @ direction)], 2)
    return [cell for half in halves for cell in _cells(vectors, half)]


@njit(cache=True)
def _hubs_within_reach(starts: np.ndarray, ends: np.ndarray, hubs: np.ndarray) -> np.ndarray:
    """For each account and number of hops, the set of hubs no further away, as bits."""
    near = np.zeros((len(starts) - 1, HOPS + 1, len(hubs) // 64 + 1), np.int64)
    for bit, hub in enumerate(hubs):
        near[hub, :, bit // 64] = 1 << (bit % 64)
    for hops in range(1, HOPS + 1):
        for account in range(len(near)):
            for other in ends[starts[account] : starts[account + 1]]:
                for word in range(near.shape[2]):
                    near[account, hops, word] |= near[other, hops - 1, word]
    return near


@njit(cache=True)
def _search(
    starts: np.ndarray,
    ends: np.ndarray,
    near_hubs: np.ndarray,
    vectors: np.ndarray,
    accounts: np.ndarray,
    shortlists: np.ndarray,
    count: int,
) -> np.ndarray:
    nearest = np.full((len(accounts), count), NOBODY, np.int32)
    hops = np.full(len(vectors), HOPS + 1, np.int8)
    found = np.empty(SEARCHED_IN_FULL + SHORTLIST, np.int32)
    for row, account in enumerate(accounts):
        explored, is_whole = _explore(account, starts, ends, hops, found)
        first, last = 1, explored
        if not is_whole:
            listed = [
                other
                for other in shortlists[row]
                if other != account and _is_near(account, other, starts, ends, hops, near_hubs)
            ]
            # Where the shortlist gives too few, what was explored makes up the number.
            first = explored if len(listed) >= count else 1
            for other in listed:
                if first == explored or hops[other] > HOPS:
                    found[last] = other
                    last += 1
        _keep_nearest(vectors, account, found[first:last], nearest[row])
        hops[found[:explored]] = HOPS + 1
    return nearest


@njit(cache=True)
def _explore(
    account: int, starts: np.ndarray, ends: np.ndarray, hops: np.ndarray, found: np.ndarray
) -> tuple[int, bool]:
    """Breadth first, into `found` and `hops`. Gives how many were found, and whether that is all."""
    found[0], hops[account], size, done, is_whole = account, 0, 1, 0, True
    while done < size and hops[found[done]] < HOPS:
        at = found[done]
        done += 1
        is_whole &= starts[at + 1] - starts[at] <= HUB_DEGREE
        for other in ends[starts[at] : starts[at + 1]][:HUB_DEGREE]:
            if hops[other] > HOPS:
                if size == SEARCHED_IN_FULL:
                    return size, False
                found[size], hops[other] = other, hops[at] + 1
                size += 1
    return size, is_whole


@njit(cache=True)
def _is_near(
    account: int, other: int, starts: np.ndarray, ends: np.ndarray, hops: np.ndarray, near_hubs: np.ndarray
) -> bool:
    for out in range(HOPS + 1):
        for word in range(near_hubs.shape[2]):
            if near_hubs[account, out, word] & near_hubs[other, HOPS - out, word]:
                return True
    for between in ends[starts[other] : starts[other + 1]][:HUB_DEGREE]:
        if hops[between] < HOPS:
            return True
    return hops[other] <= HOPS


@njit(cache=True, fastmath=True)
def _keep_nearest(vectors: np.ndarray, account: int, candidates: np.ndarray, nearest: np.ndarray) -> None:
    distances = np.zeros(len(candidates), np.float32)
    for place, other in enumerate(candidates):
        total = np.float32(0)
        for axis in range(vectors.shape[1]):
            total += (vectors[account, axis] - vectors[other, axis]) ** 2
        distances[place] = total
    best = candidates[np.argsort(distances)[: len(nearest)]]
    nearest[: len(best)] = best
