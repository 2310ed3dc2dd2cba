"""The steps that every part of the model takes to learn: a head start, then cross-fitted boosting."""

from dataclasses import dataclass, replace

import numpy as np

from upline.ml.auto.boosting import Examples, Recipe, boost
from upline.ml.auto.logistic import logistic
from upline.ml.auto.trees import Trees
from upline.ml.features.table import FEATURES, OWN

HEAD_START_PENALTY = 10.0
# An account's own measures are outnumbered by its neighbours', and so are tried three times as often.
COLUMNS = np.r_[np.arange(len(FEATURES)), np.tile(np.arange(len(OWN)), 2)]


@dataclass(frozen=True)
class Learner:
    experience: Trees  # learned from simulated cases
    columns: np.ndarray
    rng: np.random.Generator

    def learn(self, examples: Examples, recipe: Recipe) -> Trees:
        matrix, shift = _head_start(margins := self.experience.margins(examples.codes), examples)
        started = replace(examples, start=_apply(margins, matrix, shift))
        return self.experience.mapped(matrix, shift) + boost(started, self.columns, recipe, self.rng)

    def cross_fit(self, examples: Examples, folds: np.ndarray, recipe: Recipe) -> tuple[Trees, np.ndarray]:
        """The mean of models that each leave out a fold, and each row's margins from the one without it."""
        margins, unseen = self.experience.margins(examples.codes), np.zeros(examples.targets.shape)
        starts, boosted = [], []
        for fold in np.unique(folds):
            left_out = folds == fold
            rest = examples.take(~left_out)
            starts.append(_head_start(margins[~left_out], rest))
            start = _apply(margins, *starts[-1])
            boosted.append(boost(replace(rest, start=start[~left_out]), self.columns, recipe, self.rng))
            unseen[left_out] = start[left_out] + boosted[-1].margins(examples.codes[left_out])
        matrix, shift = (np.mean(parts, axis=0) for parts in zip(*starts, strict=True))
        return self.experience.mapped(matrix, shift) + Trees.mean_of(boosted), unseen


def balancing(first: np.ndarray, strength: float) -> np.ndarray:
    """Weights with a mean of 1. At a strength of 1, every role weighs the same in all."""
    weight = np.bincount(first)[first] ** -float(strength)
    return weight / weight.mean()


def _head_start(margins: np.ndarray, examples: Examples) -> tuple[np.ndarray, np.ndarray]:
    """How the simulated roles translate into this case's, whatever those are called. Often not at all."""
    fitted = [logistic(margins, target, examples.weight, HEAD_START_PENALTY) for target in examples.targets.T]
    return np.stack([slopes for slopes, _ in fitted], axis=1), np.array([shift for _, shift in fitted])


def _apply(margins: np.ndarray, matrix: np.ndarray, shift: np.ndarray) -> np.ndarray:
    return np.einsum("ir,rk->ik", margins, matrix) + shift
