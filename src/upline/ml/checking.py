"""Which accounts are worth an investigator's time: those that would teach most, and doubtful labels."""

import numpy as np

# A label looks wrong when its roles score this much below another.
WRONG_BY = 0.6
# An account with fewer transfers gives less to check, and less to learn from.
ENOUGH_HISTORY = 10


def most_instructive(scores: np.ndarray, transfers: np.ndarray) -> np.ndarray:
    """Rows in the order to check them: close calls, taking each likeliest role in turn.

    They are drawn by weight, since the very closest calls tend to be copies of one another.
    """
    if scores.shape[1] == 1:
        scores = np.c_[scores, 1 - scores]
    second, first = np.sort(scores, axis=1)[:, -2:].T
    weight = (second + 1e-9) / (first + 1e-6) * np.clip(transfers, 1, ENOUGH_HISTORY)
    drawn = np.random.default_rng(0).exponential(size=len(scores)) / weight
    role = scores.argmax(axis=1)
    by_role = np.lexsort((drawn, role))
    turn = np.arange(len(role)) - np.searchsorted(role[by_role], role[by_role])
    return by_role[np.argsort(turn, kind="stable")]


def likely_wrong(scores: np.ndarray, holds: np.ndarray) -> np.ndarray:
    """The rows whose labelled roles all score far below another role, worst first."""
    gap = np.where(holds, 0, scores).max(axis=1) - np.where(holds, scores, 0).max(axis=1)
    worst = np.argsort(-gap, kind="stable")
    return worst[(gap[worst] >= WRONG_BY) & holds[worst].any(axis=1)]
