"""Learning from a handful of labels, helped by the unlabelled accounts.

Five examples of each role say nothing of how common the roles are, and a model that takes them as equally
common finds organizers everywhere. So a first guess is made for the crowd, by trees and a linear model
together; it is corrected for how rare each role seems; and the final trees learn from that and the labels.
"""

import numpy as np
from scipy.special import softmax

from upline.ml.auto.boosting import Examples, Recipe
from upline.ml.auto.crowd import Crowd
from upline.ml.auto.learning import Learner, balancing
from upline.ml.auto.trees import Trees
from upline.ml.inputs import Labels

FIRST_GUESS = Recipe(rounds=120, rate=0.05, tries=96, damping=1.0)
FINAL = Recipe(rounds=100, rate=0.15, tries=96, rows=800, damping=5.0)
# The weights in the first guess: of its two models, and of three signs that a role is common.
TREES, LINEAR = 0.8, 14.0
BY_NEAREST, BY_RANK, BY_VARIETY = 0.7, 1.3, 2.2
LABEL_WEIGHT = 30  # a label counts as this many guesses
FREE_SHIFT = 1e4  # a prior variance so wide that the linear model's shift is not held back


def learn_from_few(codes: np.ndarray, labels: Labels, crowd: Crowd, learner: Learner) -> Trees:
    """Every role in `labels` must have an example."""
    known = Examples.from_scratch(codes, labels.holds, balancing(labels.first, 1))
    unlabelled = ~np.isin(crowd.accounts, labels.accounts)
    guess = _first_guess(known, crowd, learner)[unlabelled]
    weight = np.einsum("ir,r->i", guess, (guess.sum(axis=0) + 10) ** -0.5)
    weight *= len(weight) / max(weight.sum(), 1e-9)
    both = np.vstack([codes, crowd.codes[unlabelled]]), np.vstack([labels.holds, guess])
    return learner.learn(Examples.from_scratch(*both, np.r_[known.weight * LABEL_WEIGHT, weight]), FINAL)


def _first_guess(known: Examples, crowd: Crowd, learner: Learner) -> np.ndarray:
    places, holds = crowd.placed(known.codes), known.targets
    linear, unseen = _ridge(places, holds, known.weight, crowd)
    margins = TREES * learner.learn(known, FIRST_GUESS).margins(crowd.codes) + LINEAR * linear
    margins += BY_NEAREST * _nearest(places, holds, crowd) + BY_RANK * _rank(linear, unseen, holds)
    margins += BY_VARIETY * _variety(places, holds, crowd)
    # Rounded, since the last digits depend on how many threads the matrix library used.
    return softmax(margins, axis=1).round(3)


def _ridge(
    places: np.ndarray, holds: np.ndarray, weight: np.ndarray, crowd: Crowd
) -> tuple[np.ndarray, np.ndarray]:
    """A linear model's scores for the crowd, and for each labelled account as if it had been left out."""
    centre, evening = np.average(places, 0, weight), crowd.evening(beyond=50)
    points, targets = (places - centre) * evening, holds - np.average(holds, 0, weight)
    likeness = points @ points.T
    inverse = np.linalg.inv(
        likeness + np.diag((0.3 * likeness.diagonal().mean() + 1e-3) / weight) + FREE_SHIFT
    )
    dual = inverse @ targets
    slopes = points.T @ dual * evening[:, None]
    shift = FREE_SHIFT * dual.sum(axis=0) - centre @ slopes
    return crowd.places @ slopes + shift, targets - dual / inverse.diagonal()[:, None]


def _nearest(places: np.ndarray, holds: np.ndarray, crowd: Crowd) -> np.ndarray:
    """For each role, the log of how many in the crowd have an example of it as their nearest."""
    points = places * crowd.evening(beyond=2) ** 2
    nearest = ((points * places).sum(axis=1)[:, None] - 2 * points @ crowd.places.T).argmin(axis=0)
    return np.log(np.bincount(nearest, minlength=len(holds)) @ holds + 4)


def _rank(linear: np.ndarray, unseen: np.ndarray, holds: np.ndarray) -> np.ndarray:
    """For each role, the log of how many in the crowd look more like it than its own examples do."""
    ahead = (linear > unseen[:, None]).sum(axis=1)
    return (np.log(ahead + 2) * holds).sum(axis=0) / holds.sum(axis=0)


def _variety(places: np.ndarray, holds: np.ndarray, crowd: Crowd) -> np.ndarray:
    """For each role, the log variance of its examples. A single one is taken to vary as the crowd does."""
    samples = (places[role] if role.sum() > 1 else crowd.places for role in holds.T)
    return np.log([one.var(axis=0, ddof=1) @ crowd.evening(beyond=50) ** 2 + 30 for one in samples])
