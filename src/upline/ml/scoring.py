"""Scores every account of a case, each labelled one without its own label."""

import numpy as np

from upline.ml.evaluation import folds_of, require_two_roles
from upline.ml.inputs import CaseGraph, Labels
from upline.ml.model import Model, Prediction
from upline.progress import stage


def score_accounts(model: type[Model], case: CaseGraph, labels: Labels, seed: int) -> Prediction:
    require_two_roles(labels)
    count = len(case.accounts)
    unscored = np.full((count, len(labels.roles)), np.nan)
    whole = Prediction(labels.roles, unscored, np.full(count, -1), np.zeros(count, bool))
    folds = folds_of(labels, seed)
    rounds = [(labels, np.setdiff1d(np.arange(count), labels.accounts))]
    if not model.slow:
        rounds += [(labels.take(folds != fold), labels.accounts[folds == fold]) for fold in np.unique(folds)]
    with stage("Learning roles", len(rounds)) as advance:
        for training, accounts in rounds:
            if len(accounts):
                part = model(seed).fit(case, training).predict(case, accounts)
                whole.scores[accounts], whole.likeliest[accounts] = part.scores, part.likeliest
                whole.supported[accounts] = part.supported
            advance(1)
    return whole
