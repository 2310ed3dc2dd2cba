"""A sample of the case's accounts, labelled or not, which shows what is common and what is rare."""

from functools import cached_property

import numpy as np

from upline.ml.features.scales import UNKNOWN
from upline.ml.features.table import FEATURES, OWN, Table
from upline.ml.inputs import CaseGraph

SIZE = 4000
# Statements name many counterparties just once or twice, and those would crowd out everyone else.
FULL_WEIGHT_AT = 30
_EMPHASIS = np.where(np.arange(len(FEATURES)) < len(OWN), 1.5, 0.9)


class Crowd:
    def __init__(self, table: Table) -> None:
        weight = np.clip(table.activity, 0.01, FULL_WEIGHT_AT)
        order = np.argsort(np.random.default_rng(0).exponential(size=len(weight)) / weight)
        self.accounts = order[:SIZE]
        self.codes = table.codes[self.accounts]
        known = np.count_nonzero(self.codes, axis=0)
        self._mean = self.codes.sum(axis=0) / np.maximum(known, 1)

    @classmethod
    def of(cls, case: CaseGraph, table: Table) -> "Crowd":
        return case.once("crowd", lambda: cls(table))

    def placed(self, codes: np.ndarray) -> np.ndarray:
        """Coordinates along the crowd's principal axes."""
        return self._centred(codes) @ self._axes[0]

    @cached_property
    def places(self) -> np.ndarray:
        return self.placed(self.codes)

    def evening(self, beyond: float) -> np.ndarray:
        """Factors that shrink the axes whose variance is beyond this, where many features say one thing."""
        return 1 / np.sqrt(self._axes[1] / beyond + 1)

    def _centred(self, codes: np.ndarray) -> np.ndarray:
        return np.where(codes == UNKNOWN, 0, codes - self._mean)

    @cached_property
    def _axes(self) -> tuple[np.ndarray, np.ndarray]:
        centred = self._centred(self.codes)
        scale = _EMPHASIS / (centred.std(axis=0) + 5)
        centred *= scale
        variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
        return axes * scale[:, None], np.maximum(variances, 0)


def median_codes(codes: np.ndarray) -> np.ndarray:
    """Each feature's median among the accounts that have it."""
    known = np.count_nonzero(codes, axis=0)
    return np.sort(codes, axis=0, kind="stable")[len(codes) - 1 - known // 2, np.arange(codes.shape[1])]
