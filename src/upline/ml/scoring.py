"""Scores every account of a case, each labelled one without its own label."""

from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from upline import settings
from upline.ml.evaluation import FOLDS, folds_of
from upline.ml.inputs import CaseGraph, Labels
from upline.ml.model import Model, Prediction
from upline.ml.scored import Scored, joined, scored_by
from upline.progress import stage


def score_accounts(model: type[Model], case: CaseGraph, labels: Labels, seed: int) -> Scored:
    name = f"scores/{model.__name__}/{seed}/{labels.fingerprint()}"
    return case.once(name, lambda: _score_accounts(model, case, labels, seed))


def _score_accounts(model: type[Model], case: CaseGraph, labels: Labels, seed: int) -> Scored:
    model.require(labels)
    rounds = _rounds(model, len(case.accounts), labels, seed)

    def learn(training: Labels, accounts: np.ndarray) -> Scored:
        part = scored_by(model(seed).fit(case, training), case, accounts)
        advance(1)
        return part

    with stage("Learning roles", len(rounds)) as advance:
        if model.parallel:
            with threadpool_limits(1), ThreadPoolExecutor(settings.cores()) as pool:
                started = [pool.submit(copy_context().run, partial(learn, *one)) for one in rounds]
                parts = [part.result() for part in started]
        else:
            parts = [learn(*one) for one in rounds]
    whole = joined(parts, len(case.accounts))
    if model.fewest_roles > 0 or not len(labels):
        return whole
    return _with_unlabelled_roles(whole, model(seed).fit(case, labels.take(np.arange(0))), case, labels)


def _rounds(model: type[Model], count: int, labels: Labels, seed: int) -> list[tuple[Labels, np.ndarray]]:
    """The labels to learn from, and the accounts to score with them."""
    unlabelled = np.setdiff1d(np.arange(count), labels.accounts)
    if model.slow or len(labels) < 2:
        return [(labels, unlabelled)]
    folds = folds_of(labels, seed) % FOLDS
    held_out = [(labels.take(folds != fold), labels.accounts[folds == fold]) for fold in np.unique(folds)]
    return [(labels, unlabelled), *held_out] if len(unlabelled) else held_out


def _with_unlabelled_roles(whole: Scored, simulated: Model, case: CaseGraph, labels: Labels) -> Scored:
    """Labelling three agents must not make the organizers vanish that were found with no labels at all."""
    own, lower = whole.prediction, [role.lower() for role in labels.roles]
    if not set(lower) < set(simulated.predict(case, whole.accounts[:0]).roles):
        return whole
    guess = simulated.predict(case, whole.accounts)
    accounts = _of_unlabelled_roles(guess, labels)
    if not len(accounts):
        return whole
    added = np.unique(guess.likeliest[accounts])
    roles, columns = (*own.roles, *(guess.roles[r] for r in added)), [*map(guess.roles.index, lower), *added]
    widened = replace(own, roles=roles, scores=np.c_[own.scores, guess.scores[:, added]])
    extra = Prediction.from_scores(roles, guess.scores[accounts][:, columns])
    reasons = simulated.reasons(case, accounts, guess.likeliest[accounts])
    parts = [replace(whole, prediction=widened), Scored(accounts, extra, reasons, simulated.basis)]
    return joined(parts, len(whole.accounts))


def _of_unlabelled_roles(guess: Prediction, labels: Labels) -> np.ndarray:
    """The accounts that surely have a ring role which the labels don't cover, by its name or another."""
    sure, named = guess.supported, np.array(guess.roles)[guess.likeliest]
    labelled = labels.accounts[sure[labels.accounts]]
    covered = ["uninvolved", *(role.lower() for role in labels.roles), *named[labelled]]
    return np.flatnonzero(sure & ~np.isin(named, covered))
