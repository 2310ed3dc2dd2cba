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
TREES, LINEAR = 0.4, 7.0
BY_NEAREST, BY_RANK, BY_VARIETY = 0.35, 0.65, 1.1
SHARPNESS = 2.0
BALANCE = 0.5
LABEL_WEIGHT = 30  # guessed accounts


def learn_from_few(codes: np.ndarray, labels: Labels, crowd: Crowd, learner: Learner) -> Trees:
    """Every role in `labels` must have an example."""
    weight = balancing(labels.first, 1)
    trees = learner.learn(Examples.from_scratch(codes, labels.holds, weight), FIRST_GUESS)
    places = crowd.placed(codes)
    linear, unseen = _ridge(places, labels.holds, weight, crowd)
    guess = (
        TREES * trees.margins(crowd.codes)
        + LINEAR * linear
        + _commonness(places, labels, linear, unseen, crowd)
    )
    # Rounded, since the last digits depend on how many threads the matrix library used.
    guess = softmax(SHARPNESS * guess, axis=1).round(3)[~np.isin(crowd.accounts, labels.accounts)]
    others = crowd.codes[~np.isin(crowd.accounts, labels.accounts)]
    trust = np.einsum("ir,r->i", guess, (guess.sum(axis=0) + 10) ** -BALANCE)
    weights = np.r_[weight * LABEL_WEIGHT, trust * len(trust) / max(trust.sum(), 1e-9)]
    return learner.learn(
        Examples.from_scratch(np.vstack([codes, others]), np.vstack([labels.holds, guess]), weights), FINAL
    )


def _ridge(
    places: np.ndarray, holds: np.ndarray, weight: np.ndarray, crowd: Crowd
) -> tuple[np.ndarray, np.ndarray]:
    """A linear model's scores for the crowd, and for each labelled account as if it had been left out."""
    centre, evening = np.average(places, 0, weight), crowd.evening(beyond=50)
    points, targets = (places - centre) * evening, holds - np.average(holds, 0, weight)
    likeness = points @ points.T
    inverse = np.linalg.inv(likeness + np.diag((0.3 * likeness.diagonal().mean() + 1e-3) / weight) + 1e4)
    dual = inverse @ targets
    slopes = points.T @ dual * evening[:, None]
    shift = 1e4 * dual.sum(axis=0) - centre @ slopes
    return crowd.places @ slopes + shift, targets - dual / inverse.diagonal()[:, None]


def _commonness(
    places: np.ndarray, labels: Labels, linear: np.ndarray, unseen: np.ndarray, crowd: Crowd
) -> np.ndarray:
    """For each role, log-odds from three signs that it is common. Each is weak, and they err differently."""
    holds = labels.holds / labels.holds.sum(axis=0)
    # How much of the crowd has an example of it as its nearest.
    points = places * crowd.evening(beyond=2) ** 2
    nearest = ((points * places).sum(axis=1)[:, None] - 2 * points @ crowd.places.T).argmin(axis=0)
    near = np.log(np.bincount(nearest, minlength=len(labels)) @ labels.holds + 4)
    # How much of the crowd looks more like it than its own examples do.
    ahead = np.stack(
        [len(own) - np.searchsorted(np.sort(own), left) for own, left in zip(linear.T, unseen.T, strict=True)]
    )
    rank = (np.log(ahead.T + 2) * holds).sum(axis=0)
    # How much its examples differ. A single one is taken to vary as the whole crowd does.
    evening, counts = crowd.evening(beyond=50), labels.holds.sum(axis=0)
    spread = np.array([(places[role] * evening).var(axis=0).sum() for role in labels.holds.T])
    variety = np.where(
        counts > 1, spread * counts / np.maximum(counts - 1, 1), (crowd.places.var(axis=0) * evening**2).sum()
    )
    return BY_NEAREST * near + BY_RANK * rank + BY_VARIETY * np.log(variety + 30)
