"""Scores every account of a case, each labelled one without its own label."""

from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from upline import settings
from upline.ml.evaluation import folds_of
from upline.ml.inputs import Arrays, CaseGraph, Labels
from upline.ml.model import Model, Prediction
from upline.ml.reasons import Reasons
from upline.progress import stage

# A role that no label has is taken from the simulations only at this score.
SURE = 0.8


@dataclass(frozen=True)
class Scored:
    accounts: np.ndarray
    prediction: Prediction
    reasons: Reasons | None
    basis: str
    learned: Arrays | None = None

    def to_arrays(self) -> Arrays:
        parts = {
            "whole": {"accounts": self.accounts, "basis": np.array(self.basis)},
            "prediction": {name: np.asarray(value) for name, value in vars(self.prediction).items()},
            "reasons": self.reasons.to_arrays() if self.reasons else {},
            "learned": self.learned or {},
        }
        return {f"{part}.{name}": array for part, arrays in parts.items() for name, array in arrays.items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Scored":
        whole, prediction, reasons, learned = (
            {name.removeprefix(part): array for name, array in arrays.items() if name.startswith(part)}
            for part in ("whole.", "prediction.", "reasons.", "learned.")
        )
        return cls(
            whole["accounts"],
            Prediction(tuple(prediction.pop("roles").tolist()), **prediction),
            Reasons.from_arrays(reasons) if reasons else None,
            str(whole["basis"]),
            learned or None,
        )


def score_accounts(model: type[Model], case: CaseGraph, labels: Labels, seed: int) -> Scored:
    model.require(labels)
    rounds, threads = (
        _rounds(model, len(case.accounts), labels, seed),
        settings.cores() if model.parallel else 1,
    )

    def learn(training: Labels, accounts: np.ndarray) -> Scored:
        part = scored_by(model(seed).fit(case, training), case, accounts)
        advance(1)
        return part

    with stage("Learning roles", len(rounds)) as advance:
        if threads > 1:
            with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
                started = [pool.submit(copy_context().run, learn, *one) for one in rounds]
                parts = [part.result() for part in started]
        else:
            parts = [learn(*one) for one in rounds]
    whole = _joined(parts, len(case.accounts))
    if model.fewest_roles == 0 and len(labels):
        return _with_unlabelled_roles(
            whole, model(seed).fit(case, labels.take(labels.first < 0)), case, labels
        )
    return whole


def scored_by(fitted: Model, case: CaseGraph, accounts: np.ndarray) -> Scored:
    prediction = fitted.predict(case, accounts)
    reasons = fitted.reasons(case, accounts, prediction.likeliest)
    return Scored(accounts, prediction, reasons, fitted.basis, fitted.learned())


def _rounds(model: type[Model], count: int, labels: Labels, seed: int) -> list[tuple[Labels, np.ndarray]]:
    """The labels to learn from, and the accounts to score with them."""
    unlabelled = np.setdiff1d(np.arange(count), labels.accounts)
    if model.slow or len(labels) < 2:
        return [(labels, unlabelled)]
    folds = folds_of(labels, seed)
    held_out = [(labels.take(folds != fold), labels.accounts[folds == fold]) for fold in np.unique(folds)]
    return [(labels, unlabelled), *held_out] if len(unlabelled) else held_out


def _joined(parts: list[Scored], count: int) -> Scored:
    """Every account, from the last part that has it. The first part gives the roles."""
    roles = parts[0].prediction.roles
    whole = Prediction(roles, np.full((count, len(roles)), np.nan), np.full(count, -1), np.zeros(count, bool))
    for part in parts:
        whole.scores[part.accounts] = part.prediction.scores
        whole.likeliest[part.accounts] = part.prediction.likeliest
        whole.supported[part.accounts] = part.prediction.supported
    row = np.zeros(count, np.int64)
    row[np.concatenate([part.accounts for part in parts])] = np.arange(sum(len(p.accounts) for p in parts))
    told = [part.reasons for part in parts if part.reasons]
    reasons = Reasons.joined(told).take(row) if told else None
    return Scored(np.arange(count), whole, reasons, parts[0].basis, parts[0].learned)


def _with_unlabelled_roles(whole: Scored, simulated: Model, case: CaseGraph, labels: Labels) -> Scored:
    """Labelling three agents must not make the organizers vanish that were found with no labels at all."""
    own = whole.prediction
    if not {role.lower() for role in own.roles} < set(simulated.predict(case, whole.accounts[:0]).roles):
        return whole
    guess = simulated.predict(case, whole.accounts)
    lower, named = [role.lower() for role in own.roles], np.array(guess.roles)[guess.likeliest]
    filled = guess.supported & (guess.scores.max(axis=1) >= SURE) & ~np.isin(named, [*lower, "uninvolved"])
    # An agent's score may be high only because no label shows what an organizer is like.
    filled[labels.accounts] = False
    if not filled.any() or (len(labels) >= 10 * len(own.roles) and "uninvolved" in lower):
        return whole
    added = sorted(set(named[filled].tolist()))
    columns = np.array([guess.roles.index(role) for role in lower + added])
    accounts, roles = np.flatnonzero(filled), (*own.roles, *added)
    widened = Prediction(
        roles, np.c_[own.scores, guess.scores[:, columns[len(lower) :]]], own.likeliest, own.supported
    )
    likeliest = (guess.likeliest[filled, None] == columns).argmax(axis=1)
    extra = Prediction(roles, guess.scores[filled][:, columns], likeliest, guess.supported[filled])
    reasons = simulated.reasons(case, accounts, guess.likeliest[filled])
    parts = [
        Scored(whole.accounts, widened, whole.reasons, whole.basis),
        Scored(accounts, extra, reasons, ""),
    ]
    return _joined(parts, len(whole.accounts))
