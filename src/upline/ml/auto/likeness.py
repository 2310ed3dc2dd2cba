"""Whether an account is like any that were labelled.

Labels often cover only suspects, or only some roles, and a choice among those roles would then accuse
every bystander. So other trees learn to tell each role's examples from the crowd, and an account must
score about as well as examples that those trees hadn't seen.
"""

import numpy as np

from upline.ml.auto.boosting import Examples, Recipe
from upline.ml.auto.crowd import Crowd
from upline.ml.auto.learning import Learner, balancing
from upline.ml.auto.recogniser import BYSTANDER, Likeness, shipped
from upline.ml.auto.trees import Trees
from upline.ml.evaluation import folds_of
from upline.ml.inputs import Labels

RECIPE = Recipe(rounds=20, rate=0.15, tries=96, rows=800, damping=5.0)
MOST_PER_ROLE = 300
FOLDS = 3
WEIGHT = 300  # of all examples together, however many there are
# The bar lets this share of a role's own examples fail, but is never closer than SLACK to the typical one.
MISSED, SLACK = 0.1, 0.8
DOUBT = 0.9  # lowers the bar where it rests on few examples
# For a role with this many examples, it is also enough to stand this far above the crowd. An outsize
# member, such as the largest hub, is unlike the typical example and still plainly of its kind.
WELL_KNOWN, STANDS_OUT = 30, 3.5
INVOLVED = 0.3  # log-odds


def learn_likeness(codes: np.ndarray, labels: Labels, crowd: Crowd, learner: Learner) -> Likeness:
    chosen = learner.rng.random(len(labels)) * np.bincount(labels.first)[labels.first] < MOST_PER_ROLE
    chosen |= labels.holds.sum(axis=1) > 1
    trees, unseen = _against_crowd(codes[chosen], labels.take(chosen), crowd, learner)
    own = [
        margins[holds]
        for margins, holds in zip(unseen[: chosen.sum()].T, labels.holds[chosen].T, strict=True)
    ]
    typical, low = np.array([np.quantile(margins, [0.5, MISSED]) for margins in own]).T
    bar = np.minimum(low - typical, -SLACK) - DOUBT / np.sqrt([len(margins) for margins in own])
    stands_out = np.median(unseen[chosen.sum() :], axis=0) + STANDS_OUT - typical
    bar = np.where(labels.holds.sum(axis=0) >= WELL_KNOWN, np.minimum(bar, stands_out), bar)
    return Likeness(trees.mapped(np.eye(len(bar)), -typical), bar, _involvement(codes, labels, crowd))


def _against_crowd(
    codes: np.ndarray, labels: Labels, crowd: Crowd, learner: Learner
) -> tuple[Trees, np.ndarray]:
    size = len(crowd.accounts)
    examples = Examples.from_scratch(
        np.vstack([codes, crowd.codes]),
        np.vstack([labels.holds, np.zeros((size, len(labels.roles)))]),
        WEIGHT * np.r_[balancing(labels.first, 0.5) / len(labels), np.full(size, 2 / size)],
    )
    # An example that is left out may still be seen as one of the crowd, just as any other account may.
    folds = np.r_[folds_of(labels, int(learner.rng.integers(2**31)), FOLDS), np.arange(size) % FOLDS]
    trees, unseen = learner.cross_fit(examples, folds, RECIPE)
    return trees, unseen


def _involvement(codes: np.ndarray, labels: Labels, crowd: Crowd) -> Trees | None:
    """If only suspects were labelled, and the simulations recognise them, those supply the bystanders."""
    simulated = shipped()
    trees = simulated.trees.mapped(-1.0 * (np.array(simulated.roles) == BYSTANDER)[:, None], -INVOLVED)
    lawful = trees.margins(codes)[:, 0] < 0
    has_lawful_role = (labels.holds[lawful].sum(axis=0) / (labels.holds.sum(axis=0) + 1) > 0.75).any()
    tolerated = np.clip(0.6 * np.mean(trees.margins(crowd.codes) < 0), 0.15, 0.4)
    return trees if lawful.mean() <= tolerated and not has_lawful_role else None
