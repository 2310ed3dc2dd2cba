"""Learning from enough labels to cross-validate: the scores come out as calibrated probabilities."""

import numpy as np

from upline.ml.auto.boosting import Examples, Recipe
from upline.ml.auto.learning import Learner, balancing
from upline.ml.auto.logistic import logistic
from upline.ml.auto.trees import Trees
from upline.ml.inputs import Labels

RECIPE = Recipe(rounds=60, rate=0.15)
BALANCE = 0.8
# Macro-F1 gains if a rare role is chosen at somewhat less than even odds.
FAVOUR_RARE = 0.2


def learn_from_many(
    codes: np.ndarray, labels: Labels, folds: np.ndarray, learner: Learner
) -> tuple[Trees, np.ndarray]:
    """Trees that give each role's log-odds, and what to add to those when one role must be chosen."""
    examples = Examples.from_scratch(codes, labels.holds, balancing(labels.first, BALANCE))
    trees, unseen = learner.cross_fit(examples, folds, RECIPE)
    evenly = np.ones(len(labels))
    lines = [
        logistic(margins[:, None], holds, evenly, penalty=10, expected=1)
        for margins, holds in zip(unseen.T, labels.holds.T, strict=True)
    ]
    slopes, shifts = np.array([(slope[0], shift) for slope, shift in lines]).T
    return trees.mapped(np.diag(slopes), shifts), -FAVOUR_RARE * np.log(labels.holds.sum(axis=0) + 1)
