"""Keeps what the simulations know, as far as a case's labels bear it out.

A few dozen labels, some of them wrong, teach less than hundreds of simulated cases. So where the roles have
the simulated ones' names and the labels agree with the shipped model, it gets a vote of its own.
"""

from dataclasses import replace

import numpy as np

from upline.ml.auto.recogniser import Recogniser, shipped
from upline.ml.inputs import Labels

LARGEST_VOTE = 0.7
# Agreement beyond chance (Cohen's kappa) at which the vote begins, and at which it is whole.
AGREEMENT = 0.5, 0.8
HALVED_AT = 3000  # labels


def with_confirmed_simulations(learned: Recogniser, codes: np.ndarray, labels: Labels) -> Recogniser:
    same_name = np.array([[own == role.lower() for role in labels.roles] for own in shipped().roles], float)
    if not same_name.any(axis=0).all():
        return learned
    simulated = shipped().trees.mapped(same_name)
    agreement = _kappa(simulated.margins(codes).argmax(axis=1), labels)
    vote = np.interp(agreement, AGREEMENT, (0, LARGEST_VOTE)) / (1 + len(labels) / HALVED_AT)
    if not vote:
        return learned
    same = np.eye(len(labels.roles))
    trees = learned.trees.mapped(same * (1 - vote)) + simulated.mapped(same * vote)
    return replace(learned, trees=trees, favour=learned.favour * (1 - vote))


def _kappa(guessed: np.ndarray, labels: Labels) -> float:
    right = labels.holds[np.arange(len(labels)), guessed].mean()
    by_chance = labels.holds.mean(axis=0)[guessed].mean()
    return float((right - by_chance) / (1 - by_chance + 1e-9))
