"""Learning from a handful of labels, helped by the unlabelled accounts.

Five examples of each role say nothing of how common the roles are, and a model that takes them as equally
common finds organizers everywhere. So a first guess is made for the crowd, by several simple models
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
# The weights in the first guess: of its four models, and of two signs that a role is common.
TREES, LINEAR, CENTRES, LOOKALIKES = 1.0, 9.5, 6.5, 7.0
BY_RANK, BY_SHARE = 1.3, 1.6
LABEL_WEIGHT = 30  # a label counts as this many guesses
FREE_SHIFT = 1e4  # a prior variance so wide that a regression's shift is not held back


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
    holds, everyone = known.targets, crowd.space.crowd
    places, starts = crowd.space.placed(known.codes), crowd.lookalikes.of(known.codes)
    alike, reach = everyone @ places.T, crowd.lookalikes.reach(starts)
    linear, unseen = _regression(places @ places.T, alike, known, doubt=0.3)
    centres = alike @ (holds / holds.sum(axis=0)) / (everyone.var(axis=0).sum() + 1e-9)
    margins = LINEAR * linear + LOOKALIKES * _regression(starts @ reach, reach, known, doubt=0.5)[0]
    common = BY_RANK * _rank(linear, unseen, holds, crowd) + BY_SHARE * _share(margins)
    margins += TREES * learner.learn(known, FIRST_GUESS).margins(crowd.codes) + CENTRES * centres
    # Rounded, since the last digits depend on how many threads the matrix library used.
    return softmax(margins + common, axis=1).round(3)


def _regression(
    among: np.ndarray, to_crowd: np.ndarray, known: Examples, doubt: float
) -> tuple[np.ndarray, np.ndarray]:
    """Kernel ridge regression, from how alike the examples are to each other and to the crowd.

    Scores for the crowd, and for each example as if it had been left out.
    """
    share = known.weight / known.weight.sum()
    spread = share @ among.diagonal() - share @ among @ share + 1e-3
    inverse = np.linalg.inv(among / spread + np.diag(doubt / known.weight) + FREE_SHIFT)
    dual = inverse @ known.targets
    scores = to_crowd @ dual / spread + FREE_SHIFT * dual.sum(axis=0)
    return scores, known.targets - dual / inverse.diagonal()[:, None]


def _rank(linear: np.ndarray, unseen: np.ndarray, holds: np.ndarray, crowd: Crowd) -> np.ndarray:
    """For each role, the log of how many accounts look more like it than its own examples do."""
    ahead = np.stack([crowd.stands_for @ (linear > own) for own in unseen])
    return (np.log(ahead + 2) * holds).sum(axis=0) / holds.sum(axis=0)


def _share(margins: np.ndarray) -> np.ndarray:
    """For each role, the log of how many in the crowd it fits best."""
    return np.log(np.bincount(margins.argmax(axis=1), minlength=margins.shape[1]) + 4)
