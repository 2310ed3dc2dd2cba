"""The walks from each start: all of them where they fit its budget, or else a uniform sample.

The transfers that can follow a transfer are one range of its payee's payments, so the walks through
it can be counted without listing them. Time is cut into periods of one interval, which makes that
range the tail of one period and the head of the next. Sums over tails and heads hold nothing from
outside the range: counts beyond 1e19 can't drown small ones, and every rounding is the same
whichever other payments were fetched. That is why batching can't change a walk.
"""

import numpy as np
from numba import njit

from upline.ml.walks.payments import Payments, WalkRule

END = -1
TAIL, HEAD = 0, 1


def directed_walks(payments: Payments, starts: np.ndarray, rule: WalkRule, seed: int) -> np.ndarray:
    """One row of accounts for each walk, padded with `END`, in the order of `starts`."""
    time, rank, source, target = (payments.records[n].copy() for n in ("time", "rank", "source", "target"))
    offsets = payments.offsets
    following = _following(offsets, time, rank, source, target, rule.interval)
    period = time // rule.interval
    opens_period = np.r_[True, (source[1:] != source[:-1]) | (period[1:] != period[:-1]), True]
    counts, sums = _count_walks(following, opens_period, rule.length - 1)

    totals = np.bincount(source, counts, payments.accounts)[starts]
    budgets = rule.budgets(np.diff(offsets)[starts])
    rows = np.r_[0, np.cumsum(np.minimum(totals, budgets).astype(np.int64))]
    walks = np.empty((rows[-1], rule.length), np.int32)
    key = np.random.SeedSequence(seed).generate_state(1, np.uint64)[0]
    _fill(
        walks, rows, starts.astype(np.int64), totals <= budgets, offsets, target, following, counts, sums, key
    )
    return walks


@njit(cache=True)
def _following(
    offsets: np.ndarray,
    time: np.ndarray,
    rank: np.ndarray,
    source: np.ndarray,
    target: np.ndarray,
    interval: int,
) -> np.ndarray:
    """For each transfer: where its successors begin, where they enter the next period, and where they end."""
    ranges = np.empty((len(time), 3), np.int32)
    place = np.full(rank.max() + 1 if len(rank) else 0, -1, np.int32)
    place[rank] = np.arange(len(rank))
    in_order = place[place >= 0]
    times, payers, payees = time[in_order], source[in_order], target[in_order]
    # Three hands sweep through time. Each notes, for every account, the first payment not yet passed.
    begins, turns, ends = offsets.copy(), offsets.copy(), offsets.copy()
    turn = end = 0
    for now, step in enumerate(in_order):
        begins[payers[now]] += 1
        while turn < len(times) and times[turn] < (times[now] // interval + 1) * interval:
            turns[payers[turn]] += 1
            turn += 1
        while end < len(times) and times[end] < times[now] + interval:
            ends[payers[end]] += 1
            end += 1
        payee = payees[now]
        ranges[step, 0], ranges[step, 1], ranges[step, 2] = begins[payee], turns[payee], ends[payee]
    return ranges


@njit(cache=True)
def _count_walks(
    following: np.ndarray, opens_period: np.ndarray, steps: int
) -> tuple[np.ndarray, np.ndarray]:
    """The walks that begin with each transfer, and tail and head sums for each number of steps left."""
    size = len(following)
    counts, sums = np.ones(size), np.empty((steps - 1, 2, size))
    for left in range(steps - 1):
        tails, heads = sums[left, TAIL], sums[left, HEAD]
        for step in range(size):
            back = size - 1 - step
            heads[step] = counts[step] + (0 if opens_period[step] else heads[step - 1])
            tails[back] = counts[back] + (0 if opens_period[back + 1] else tails[back + 1])
        for step in range(size):
            begin, turn, end = following[step, 0], following[step, 1], following[step, 2]
            onward = (tails[begin] if begin < turn else 0) + (heads[end - 1] if turn < end else 0)
            counts[step] = max(onward, 1)
    return counts, sums


@njit(cache=True)
def _fill(
    walks: np.ndarray,
    rows: np.ndarray,
    starts: np.ndarray,
    all_fit: np.ndarray,
    offsets: np.ndarray,
    target: np.ndarray,
    following: np.ndarray,
    counts: np.ndarray,
    sums: np.ndarray,
    key: np.uint64,
) -> None:
    for entry, start in enumerate(starts):
        own, first, last = walks[rows[entry] : rows[entry + 1]], offsets[start], offsets[start + 1]
        if all_fit[entry]:
            _enumerate(own, first, last, target, following)
        else:
            stream = _scramble(key + np.uint64(start))
            _sample(own, first, np.cumsum(counts[first:last]), target, following, sums, stream)
        own[:, 0] = start


@njit(cache=True)
def _enumerate(walks: np.ndarray, first: int, last: int, target: np.ndarray, following: np.ndarray) -> None:
    length = walks.shape[1]
    taken, ends, path = np.empty(length, np.int64), np.empty(length, np.int64), np.full(length, END, np.int32)
    depth, taken[1], ends[1] = 1, first, last
    for row in range(len(walks)):
        while taken[depth] == ends[depth]:
            path[depth] = END
            depth -= 1
            taken[depth] += 1
        path[depth] = target[taken[depth]]
        while depth + 1 < length and following[taken[depth], 0] < following[taken[depth], 2]:
            taken[depth + 1], ends[depth + 1] = following[taken[depth], 0], following[taken[depth], 2]
            depth += 1
            path[depth] = target[taken[depth]]
        for place in range(length):
            walks[row, place] = path[place]
        taken[depth] += 1


@njit(cache=True)
def _sample(
    walks: np.ndarray,
    first: int,
    running: np.ndarray,
    target: np.ndarray,
    following: np.ndarray,
    sums: np.ndarray,
    stream: np.uint64,
) -> None:
    """Each step is drawn in proportion to the walks that go on through it."""
    count, length = walks.shape
    # All walks are searched for together, halving by halving, so the processor never waits on just one.
    taken, point = np.zeros(count, np.int64), np.empty(count)
    for row in range(count):
        point[row] = _uniform(stream, row) * running[-1]
    size = len(running)
    while size > 1:
        half = size >> 1
        for row in range(count):
            taken[row] += half * (running[np.uint64(taken[row] + half - 1)] <= point[row])
        size -= half
    for row in range(count):
        taken[row] += first
        walks[row, 1] = target[taken[row]]
    for place in range(2, length):
        tails, heads = sums[length - 1 - place, TAIL], sums[length - 1 - place, HEAD]
        for row in range(count):
            step, chance = taken[row], _uniform(stream, place * count + row)
            begin, turn, end = following[step, 0], following[step, 1], following[step, 2]
            if place == length - 1:  # every last step ends just one walk
                step = begin + int(chance * (end - begin))
            elif begin < end:
                step = _draw(begin, turn, end, tails, heads, chance)
            taken[row], walks[row, place] = step, target[step] if begin < end else END


@njit(cache=True)
def _draw(begin: int, turn: int, end: int, tails: np.ndarray, heads: np.ndarray, chance: float) -> int:
    early = tails[begin] if begin < turn else 0.0
    late = heads[end - 1] if turn < end else 0.0
    point = chance * (early + late)
    in_tail = point < early or turn == end
    low, size = (begin, turn - begin) if in_tail else (turn, end - turn)
    while size > 1:
        half = size >> 1
        before = early - tails[low + half] if in_tail else early + heads[low + half - 1]
        low += half * (before <= point)
        size -= half
    return low


@njit(cache=True)
def _uniform(stream: np.uint64, draw: int) -> float:
    """A number from 0 to 1 that depends on nothing but the start's own stream and the draw."""
    return (
        float(_scramble(stream + np.uint64(draw) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(11)) / 2.0**53
    )


@njit(cache=True)
def _scramble(bits: np.uint64) -> np.uint64:
    """SplitMix64's finaliser."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
