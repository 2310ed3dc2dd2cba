"""Learning from enough labels to cross-validate: the scores come out as calibrated probabilities."""

import numpy as np
from scipy.special import logit

from upline.ml.auto.boosting import Examples, Recipe
from upline.ml.auto.learning import Learner, balancing
from upline.ml.auto.logistic import logistic
from upline.ml.auto.trees import Trees
from upline.ml.inputs import Labels

RECIPE = Recipe(rounds=100, rate=0.1)
BALANCE = 0.9
# A role's log-odds rise as its rival's fall, which makes 2. Held-out scores ask for a little more.
FAVOUR = 2.5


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
    return trees.mapped(np.diag(slopes), shifts), _favour(unseen * slopes + shifts, labels)


def _favour(unseen: np.ndarray, labels: Labels) -> np.ndarray:
    """A role's F1 is highest if it is chosen from a probability of half that F1, not from one half."""
    chosen = unseen.argmax(axis=1)[:, None] == np.arange(len(labels.roles))
    f1 = (2 * (chosen & labels.holds).sum(axis=0) + 3) / (chosen.sum(axis=0) + labels.holds.sum(axis=0) + 4)
    return -FAVOUR * logit(np.maximum(f1, 0.5) / 2)
