"""Logistic regression on a handful of margins: to calibrate them, or to read them as other roles."""

import numpy as np
from scipy.special import expit


def logistic(
    inputs: np.ndarray, target: np.ndarray, weight: np.ndarray, penalty: float, expected: float = 0
) -> tuple[np.ndarray, float]:
    """Slopes, drawn towards `expected` by `penalty`, and the shift."""
    inputs = np.c_[inputs, np.ones(len(inputs))]
    centre = np.r_[np.full(inputs.shape[1] - 1, expected), 0]
    pull = np.r_[np.full(inputs.shape[1] - 1, penalty), 0.02]
    fitted = np.zeros(len(centre))
    for _ in range(30):
        score = expit(inputs @ fitted)
        slope = (weight * (target - score)) @ inputs - pull * (fitted - centre)
        step = np.linalg.solve(inputs.T * (weight * score * (1 - score)) @ inputs + np.diag(pull), slope)
        fitted += step / max(1, np.abs(inputs @ step).max() / 6)
        if np.abs(step).max() < 1e-3:
            break
    # The last digits depend on how many threads the matrix library used.
    fitted = fitted.round(4)
    return fitted[:-1], fitted[-1]
