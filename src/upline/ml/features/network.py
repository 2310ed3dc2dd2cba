"""Who pays whom, and averages over an account's counterparties."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from upline.ml.features.scales import HALF, UNKNOWN


@dataclass(frozen=True)
class Network:
    """One entry for each payer and payee, sorted by both. A matrix has a row for each account."""

    accounts: int
    payer: np.ndarray
    payee: np.ndarray
    value: np.ndarray

    @cached_property
    def paid(self) -> csr_array:
        return csr_array((self.value, (self.payer, self.payee)), shape=(self.accounts, self.accounts))

    @cached_property
    def turnover(self) -> csr_array:
        return (self.paid + self.paid.T).tocsr()

    @cached_property
    def payees(self) -> csr_array:
        return self.paid.sign()

    @cached_property
    def payers(self) -> csr_array:
        return self.payees.T.tocsr()

    @cached_property
    def partners(self) -> csr_array:
        return self.turnover.sign()

    @cached_property
    def random_step(self) -> csr_array:
        return shares(self.partners)

    @cached_property
    def turnover_shares(self) -> csr_array:
        return shares(self.turnover)

    def pairs_of(self, end: np.ndarray) -> csr_array:
        """Accounts by pairs: the pairs in which each account is at this end."""
        return csr_array((np.ones(len(end)), (end, np.arange(len(end)))), shape=(self.accounts, len(end)))


def shares(weights: csr_array) -> csr_array:
    """Each row divided by its sum."""
    totals = np.repeat(weights.sum(axis=1), np.diff(weights.indptr))
    return csr_array((weights.data / totals, weights.indices, weights.indptr), shape=weights.shape)


def average(over: csr_array, codes: np.ndarray) -> np.ndarray:
    """Each row's weighted mean of its partners' known codes."""
    return _average(*_lists(over), over.data.astype(np.float64), np.ascontiguousarray(codes))


def highest(over: csr_array, codes: np.ndarray) -> np.ndarray:
    return _highest(*_lists(over), np.ascontiguousarray(codes))


def lowest(over: csr_array, codes: np.ndarray) -> np.ndarray:
    # Negating a byte reverses the order of the known codes and leaves UNKNOWN as it is.
    return -highest(over, -codes)


def _lists(over: csr_array) -> tuple[np.ndarray, np.ndarray]:
    return over.indptr.astype(np.int64), over.indices.astype(np.int64)


@njit(cache=True, nogil=True, error_model="numpy")
def _average(starts: np.ndarray, others: np.ndarray, weights: np.ndarray, codes: np.ndarray) -> np.ndarray:
    width = codes.shape[1]
    means, total, known = np.zeros((len(starts) - 1, width), np.uint8), np.zeros(width), np.zeros(width)
    for row in range(len(means)):
        for entry in range(starts[row], starts[row + 1]):
            theirs, weight = codes[others[entry]], weights[entry]
            for column in range(width):
                total[column] += weight * theirs[column]
                known[column] += weight * (theirs[column] != UNKNOWN)
        for column in range(width):
            means[row, column] = np.int32(total[column] / (known[column] + 1e-300) + HALF)
            total[column] = known[column] = 0
    return means


@njit(cache=True, nogil=True)
def _highest(starts: np.ndarray, others: np.ndarray, codes: np.ndarray) -> np.ndarray:
    most = np.zeros((len(starts) - 1, codes.shape[1]), np.uint8)
    for row in range(len(most)):
        for entry in range(starts[row], starts[row + 1]):
            for column in range(codes.shape[1]):
                most[row, column] = max(most[row, column], codes[others[entry], column])
    return most
