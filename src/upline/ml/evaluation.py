"""Cross-validation, and the figures that come of it."""

import numpy as np
import polars as pl

from upline.errors import CaseError
from upline.ml.inputs import CaseGraph, Labels
from upline.ml.model import Model

FOLDS = 5


def folds_of(labels: Labels, seed: int, count: int | None = None) -> np.ndarray:
    """A fold from 0 up for each label: the labels' own where all have one, or else dealt out by role."""
    if count is None and labels.folds.min() >= 0 and len(np.unique(labels.folds)) > 1:
        return np.unique(labels.folds, return_inverse=True)[1]
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    folds = np.empty(len(labels), np.int64)
    folds[shuffled[np.argsort(labels.first[shuffled], kind="stable")]] = np.arange(len(labels)) % (
        count or FOLDS
    )
    return folds


def require_two_roles(labels: Labels) -> None:
    if len(np.unique(labels.first)) < 2:
        raise CaseError(
            "This needs labels for at least two roles among the case's accounts. Add some with `upline label`."
        )


def held_out_roles(model: Model, case: CaseGraph, labels: Labels, held_out: np.ndarray) -> np.ndarray:
    """The likeliest roles of the labels in the mask `held_out`, learned from the others."""
    return model.fit(case, labels.take(~held_out)).predict(case, labels.accounts[held_out]).likeliest


def confusion(truth: np.ndarray, predicted: np.ndarray, roles: int) -> np.ndarray:
    """Counts of accounts: true role by predicted role."""
    return np.bincount(truth * roles + predicted, minlength=roles * roles).reshape(roles, roles)


def figures(roles: tuple[str, ...], counts: np.ndarray) -> pl.DataFrame:
    """A row per role. The `predicted_*` columns are the confusion matrix."""
    right, labelled, named = np.diag(counts), counts.sum(axis=1), counts.sum(axis=0)
    f1 = 2 * right / np.maximum(labelled + named, 1)
    return pl.DataFrame(
        {
            "role": roles,
            "accounts": labelled,
            "precision": right / np.maximum(named, 1),
            "recall": right / np.maximum(labelled, 1),
            "f1": f1,
            "macro_f1": f1[labelled + named > 0].mean(),
            "micro_f1": right.sum() / counts.sum(),
        }
        | {f"predicted_{role}": counts[:, column] for column, role in enumerate(roles)}
    )
