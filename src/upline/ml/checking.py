"""Which accounts are worth an investigator's time: those that would teach most, and doubtful labels."""

import numpy as np

# A label looks wrong when its roles score this much below another.
WRONG_BY = 0.6


def most_instructive(scores: np.ndarray, labels: int, seed: int) -> np.ndarray:
    """Rows in the order to check them: drawn by lot, with more tickets for close calls.

    A model with a handful of labels is often sure and wrong, so closeness counts for more as labels grow.
    """
    if scores.shape[1] == 1:
        scores = np.c_[scores, 1 - scores]
    second, first = np.sort(scores, axis=1)[:, -2:].T
    tickets = ((second + 1e-9) / (first + 1e-6)) ** np.clip(labels / 50, 0.5, 2)
    return np.argsort(np.random.default_rng(seed).exponential(size=len(scores)) / tickets)


def likely_wrong(scores: np.ndarray, holds: np.ndarray) -> np.ndarray:
    """The rows whose labelled roles all score far below another role, worst first."""
    gap = np.where(holds, 0, scores).max(axis=1) - np.where(holds, scores, 0).max(axis=1)
    worst = np.argsort(-gap, kind="stable")
    return worst[(gap[worst] >= WRONG_BY) & holds[worst].any(axis=1)]
