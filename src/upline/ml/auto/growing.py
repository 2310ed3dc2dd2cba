"""Grows one tree.

A node tries one random cut on each of a run of neighbouring columns. That is one vectorised sweep over
its rows, with no sorting or histograms, and it gives smooth margins where examples are few.
"""

import numpy as np
from numba import njit

from upline.ml.auto.trees import LEAVES


@njit(cache=True, nogil=True)
def grow(
    codes: np.ndarray,
    rows: np.ndarray,
    pull: np.ndarray,
    stiffness: np.ndarray,
    offsets: np.ndarray,
    chance: np.ndarray,
    damping: float,
    feature: np.ndarray,
    cut: np.ndarray,
) -> np.ndarray:
    """Fills in `feature` and `cut`. Returns the sums of `pull` and of `stiffness`, by node and role."""
    sums, members = np.zeros((2, 2 * LEAVES, pull.shape[1])), np.arange(len(rows))
    first, last = np.zeros(2 * LEAVES, np.int64), np.full(2 * LEAVES, len(rows))
    for node in range(1, 2 * LEAVES):
        own = members[first[node] : last[node]]
        for member in own:
            for role in range(pull.shape[1]):
                sums[0, node, role] += pull[member, role]
                sums[1, node, role] += stiffness[member, role]
        if node >= LEAVES:
            continue
        middle = last[node]
        if len(own) > 1:
            cuts = _random_cuts(codes, rows, own, offsets[node], chance[node])
            left = _left_sums(codes, rows, own, offsets[node], cuts, pull, stiffness)
            best = _best(left, sums[0, node], sums[1, node], cuts, damping)
            if best >= 0:
                feature[node], cut[node] = offsets[node] + best, cuts[best]
                middle = first[node] + _partition(codes, rows, own, feature[node], cut[node])
        first[2 * node], last[2 * node] = first[node], middle
        first[2 * node + 1], last[2 * node + 1] = middle, last[node]
    return sums


@njit(cache=True, nogil=True)
def _random_cuts(
    codes: np.ndarray, rows: np.ndarray, members: np.ndarray, offset: int, chance: np.ndarray
) -> np.ndarray:
    """For each column of the run, a cut between the members' lowest and highest code, or 255 if equal."""
    low, high = np.full(len(chance), 255, np.uint8), np.zeros(len(chance), np.uint8)
    for member in members:
        run = codes[rows[member], offset:]
        for column in range(len(chance)):
            low[column], high[column] = min(low[column], run[column]), max(high[column], run[column])
    for column in range(len(chance)):
        room = np.int32(high[column]) - np.int32(low[column])
        low[column] = low[column] + np.int32(chance[column] * room) if room else 255
    return low


@njit(cache=True, nogil=True)
def _left_sums(
    codes: np.ndarray,
    rows: np.ndarray,
    members: np.ndarray,
    offset: int,
    cuts: np.ndarray,
    pull: np.ndarray,
    stiffness: np.ndarray,
) -> np.ndarray:
    sums, is_left = np.zeros((2, pull.shape[1], len(cuts)), np.float32), np.zeros(len(cuts), np.float32)
    for member in members:
        run = codes[rows[member], offset:]
        for column in range(len(cuts)):
            is_left[column] = run[column] <= cuts[column]
        for role in range(pull.shape[1]):
            slope, curvature = pull[member, role], stiffness[member, role]
            for column in range(len(cuts)):
                sums[0, role, column] += is_left[column] * slope
                sums[1, role, column] += is_left[column] * curvature
    return sums


@njit(cache=True, nogil=True, error_model="numpy")
def _best(left: np.ndarray, pull: np.ndarray, stiffness: np.ndarray, cuts: np.ndarray, damping: float) -> int:
    """The column whose cut lowers the loss most, or -1 if none does."""
    gain, best, most = np.zeros(len(cuts)), -1, 1e-4
    for role in range(len(pull)):
        slope, curvature = pull[role], stiffness[role] + damping
        for column in range(len(cuts)):
            some, part = left[0, role, column], left[1, role, column]
            split = some**2 / (part + damping) + (slope - some) ** 2 / (curvature - part)
            gain[column] += split - slope**2 / curvature
    for column in range(len(cuts)):
        if gain[column] > most and cuts[column] < 255:
            best, most = column, gain[column]
    return best


@njit(cache=True, nogil=True)
def _partition(codes: np.ndarray, rows: np.ndarray, members: np.ndarray, feature: int, cut: int) -> int:
    """Moves the members that go left to the front, and counts them."""
    count = 0
    for place in range(len(members)):
        member = members[place]
        members[place] = members[count]
        members[count] = member
        count += codes[rows[member], feature] <= cut
    return count
