"""The 17 features of Han et al.: 12 daily statistics, and 5 measures of the money-flow network."""

import numpy as np
from numba import njit

from upline.ledger.arrays import DAY, Ledger
from upline.ml.inputs import Arrays, CaseGraph

STATISTICS = tuple(
    f"{moment}_daily_{quantity}_{direction}"
    for quantity in ("amount", "transfers", "counterparties")
    for moment in ("mean", "variance")
    for direction in ("in", "out")
)
CENTRALITIES = ("in_degree", "out_degree", "degree", "betweenness", "closeness")
FEATURES = STATISTICS + CENTRALITIES


def paper_features(case: CaseGraph, names: tuple[str, ...] = FEATURES) -> np.ndarray:
    """Accounts by features, in the order of `names`."""
    statistics = case.kept("daily-statistics-1", lambda: daily_statistics(case.ledger))
    columns = [statistics[name] if name in statistics else case.centralities[name] for name in names]
    return np.column_stack(columns).astype(np.float64, copy=False)


def daily_statistics(ledger: Ledger) -> Arrays:
    """Mean and sample variance over every calendar day that the case covers, silent days included."""
    if not len(ledger):
        return {name: np.zeros(len(ledger.accounts)) for name in STATISTICS}
    day = ledger.local_time // DAY
    if (day[1:] < day[:-1]).any():  # The clocks went back across midnight.
        order = np.argsort(day, kind="stable")
        ledger, day = ledger.take(order), day[order]
    day = (day - day[0]).astype(np.int32)
    accounts = len(ledger.accounts)
    events = {
        "amount": (day, ledger.source, ledger.target, ledger.value),
        "transfers": (day, ledger.source, ledger.target, np.ones(len(day))),
        "counterparties": _daily_pairs(day, ledger.source, ledger.target, accounts),
    }
    statistics = {}
    for quantity, (when, source, target, size) in events.items():
        for direction, account in ("in", target), ("out", source):
            mean, variance = _moments(when, account, size, accounts)
            statistics[f"mean_daily_{quantity}_{direction}"] = mean
            statistics[f"variance_daily_{quantity}_{direction}"] = variance
    return statistics


def _daily_pairs(
    day: np.ndarray, source: np.ndarray, target: np.ndarray, accounts: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """One event of size 1 for each day on which a payer paid a payee."""
    bits = accounts.bit_length()
    keys = (day.astype(np.int64) << bits | source) << bits | target
    keys.sort()
    keys = keys[np.r_[True, keys[1:] != keys[:-1]]]
    last = (1 << bits) - 1
    day, source, target = (
        part.astype(np.int32) for part in (keys >> 2 * bits, keys >> bits & last, keys & last)
    )
    return day, source, target, np.ones(len(keys))


@njit(cache=True)
def _moments(
    day: np.ndarray, account: np.ndarray, size: np.ndarray, accounts: int
) -> tuple[np.ndarray, np.ndarray]:
    """Of each account's daily totals, from events in order of day."""
    days = day[-1] + 1
    mean = np.bincount(account, size, accounts) / days
    # Squared deviations, since a difference of sums of squares loses a steady account's variance.
    squares, total = np.zeros(accounts), np.zeros(accounts)
    open_day, closed = np.zeros(accounts, np.int32), np.zeros(accounts, np.int32)
    for event, who in enumerate(account):
        if open_day[who] != day[event]:
            squares[who] += (total[who] - mean[who]) ** 2
            total[who], open_day[who] = 0, day[event]
            closed[who] += 1
        total[who] += size[event]
    squares += (total - mean) ** 2 + (days - closed - 1) * mean**2
    return mean, squares / max(days - 1, 1)
