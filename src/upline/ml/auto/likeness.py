"""Whether an account is like any that were labelled.

Labels often cover only suspects, or only some roles, and a choice among those roles would then accuse
every bystander. So other trees learn to tell each role's examples from the crowd. An account is like a
role if it scores nearly as well as examples of it that the trees hadn't seen.
"""

import numpy as np

from upline.ml.auto.boosting import Examples, Recipe
from upline.ml.auto.crowd import Crowd
from upline.ml.auto.learning import Learner, balancing
from upline.ml.auto.trees import Trees
from upline.ml.evaluation import folds_of
from upline.ml.inputs import Labels

RECIPE = Recipe(rounds=20, rate=0.15, tries=96, rows=800, damping=10.0)
MOST_PER_ROLE = 300
FOLDS = 3
QUANTILE, SLACK = 0.5, 1.2
BALANCE = 0.5
CROWD_WEIGHT = 2.0


def learn_likeness(codes: np.ndarray, labels: Labels, crowd: Crowd, learner: Learner) -> Trees:
    """Trees whose margin for a role is positive for accounts that are like its examples."""
    chosen = learner.rng.random(len(labels)) * np.bincount(labels.first)[labels.first] < MOST_PER_ROLE
    labels, size = labels.take(chosen), len(crowd.codes)
    examples = Examples.from_scratch(
        np.vstack([codes[chosen], crowd.codes]),
        np.vstack([labels.holds, np.zeros((size, len(labels.roles)))]),
        np.r_[balancing(labels.first, BALANCE), np.full(size, CROWD_WEIGHT * len(labels) / size)],
    )
    folds = np.r_[folds_of(labels, int(learner.rng.integers(2**31)), FOLDS), np.arange(size) % FOLDS]
    trees, unseen = learner.cross_fit(examples, folds, RECIPE)
    typical = [
        np.quantile(margins[holds], QUANTILE) if holds.any() else 100
        for margins, holds in zip(unseen[: len(labels)].T, labels.holds.T, strict=True)
    ]
    return trees.mapped(np.eye(len(typical)), SLACK - np.array(typical))
