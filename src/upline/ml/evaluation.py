"""Cross-validation, and the figures that come of it."""

import numpy as np
import polars as pl

from upline.errors import CaseError, InputError
from upline.ml.inputs import CaseGraph, Labels
from upline.ml.model import Model

FOLDS = 5
# One draw of five labels a role can move macro-F1 by 0.1, so it takes many to settle the mean.
DRAWS = 20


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


def trials(
    labels: Labels, seed: int, folds: int | None = None, per_role: int | None = None
) -> list[np.ndarray]:
    """Masks of the labels held out: for each fold, or for each draw of `per_role` labels a role."""
    if len(np.unique(labels.first)) < 2:
        raise CaseError("Evaluation needs labels for at least two roles. Add some with `upline label`.")
    if per_role is None:
        if folds is not None and folds < 2:
            raise InputError(f"Cross-validation needs at least 2 folds, not {folds}.")
        dealt = folds_of(labels, seed, folds)
        return [dealt == fold for fold in np.unique(dealt)]
    if folds is not None:
        raise InputError("Choose either a number of folds or a number of labels per role.")
    rng, by_role = (
        np.random.default_rng(seed),
        [np.flatnonzero(labels.first == r) for r in np.unique(labels.first)],
    )
    if not 0 < per_role < len(rarest := min(by_role, key=len)):
        raise InputError(
            f"Labels per role must be at least 1 and leave some to test on, but "
            f"{labels.roles[labels.first[rarest[0]]]!r} has only {len(rarest)}. Ask for fewer, or label more."
        )
    drawn = [[rng.choice(entries, per_role, replace=False) for entries in by_role] for _ in range(DRAWS)]
    return [~np.isin(np.arange(len(labels)), known) for known in drawn]


def held_out_roles(model: Model, case: CaseGraph, labels: Labels, held_out: np.ndarray) -> np.ndarray:
    """The likeliest roles of the labels in the mask `held_out`, learned from the others."""
    return model.fit(case, labels.take(~held_out)).predict(case, labels.accounts[held_out]).likeliest


def tested(model: Model, case: CaseGraph, labels: Labels, held_out: np.ndarray) -> np.ndarray:
    """The confusion matrix of those labels."""
    return confusion(labels.first[held_out], held_out_roles(model, case, labels, held_out), len(labels.roles))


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


def pooled(roles: tuple[str, ...], folds: list[np.ndarray]) -> pl.DataFrame:
    return figures(roles, np.sum(folds, axis=0))


def averaged(roles: tuple[str, ...], draws: list[np.ndarray]) -> pl.DataFrame:
    """The mean of each draw's figures. Every draw tests as many accounts of each role."""
    tables = pl.concat(figures(roles, counts) for counts in draws)
    return tables.group_by("role", "accounts", maintain_order=True).mean()
