"""The 17 features of Han et al.: 12 daily statistics, and 5 measures of the money-flow network."""

import numpy as np
from scipy.sparse import coo_array, csr_array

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
    day = (day - day.min()).astype(np.int32)
    shape = len(ledger.accounts), int(day.max()) + 1
    statistics = {}
    ends = {"in": (ledger.target, ledger.source), "out": (ledger.source, ledger.target)}
    for direction, (account, other) in ends.items():
        for quantity, by_day in _by_day(account, other, day, ledger.value, shape).items():
            mean, variance = _moments(by_day)
            statistics[f"mean_daily_{quantity}_{direction}"] = mean
            statistics[f"variance_daily_{quantity}_{direction}"] = variance
    return statistics


def _by_day(
    account: np.ndarray, other: np.ndarray, day: np.ndarray, value: np.ndarray, shape: tuple[int, int]
) -> dict[str, csr_array]:
    """The paper's three matrices of accounts by days."""
    accounts, days = shape
    meetings = np.sort((account.astype(np.int64) * days + day) * accounts + other)
    cell = meetings // accounts
    starts = np.flatnonzero(np.r_[True, cell[1:] != cell[:-1]])
    cells = np.divmod(cell[starts], days)
    first_meeting = np.r_[True, meetings[1:] != meetings[:-1]]
    return {
        "amount": coo_array((value, (account, day)), shape).tocsr(),
        "transfers": csr_array((np.diff(starts, append=len(cell)), cells), shape),
        "counterparties": csr_array((np.add.reduceat(first_meeting, starts, dtype=np.int64), cells), shape),
    }


def _moments(by_day: csr_array) -> tuple[np.ndarray, np.ndarray]:
    # Squared deviations, since a difference of sums of squares loses a steady account's variance.
    accounts, days = by_day.shape
    active = np.diff(by_day.indptr)
    account = np.repeat(np.arange(accounts), active)
    mean = np.bincount(account, by_day.data, accounts) / days
    squares = np.bincount(account, (by_day.data - mean[account]) ** 2, accounts)
    return mean, (squares + (days - active) * mean**2) / max(days - 1, 1)
