"""Which accounts are worth an investigator's time: those that would teach most, and doubtful labels."""

import numpy as np

# A label looks wrong when its roles score this much below another.
WRONG_BY = 0.6


def most_instructive(scores: np.ndarray) -> np.ndarray:
    """Rows in the order to check them: the closest calls first, taking each pair of rival roles in turn."""
    if scores.shape[1] == 1:
        scores = np.c_[scores, 1 - scores]
    ranked = np.argsort(-scores, axis=1, kind="stable")[:, :2]
    top = np.take_along_axis(scores, ranked, axis=1)
    gap = (top[:, 0] - top[:, 1]) / (top.sum(axis=1) + 1e-9)
    return np.argsort(gap, kind="stable")


def likely_wrong(scores: np.ndarray, holds: np.ndarray) -> np.ndarray:
    """The rows whose labelled roles all score far below another role, worst first."""
    gap = np.where(holds, 0, scores).max(axis=1) - np.where(holds, scores, 0).max(axis=1)
    worst = np.argsort(-gap, kind="stable")
    return worst[(gap[worst] >= WRONG_BY) & holds[worst].any(axis=1)]
