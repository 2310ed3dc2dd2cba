"""The default model, for any roles and any number of labels, none included."""

from dataclasses import replace
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from upline.ml.auto.attribution import strongest, witnesses
from upline.ml.auto.confirming import with_confirmed_simulations
from upline.ml.auto.crowd import Crowd, median_codes
from upline.ml.auto.few_labels import learn_from_few
from upline.ml.auto.learning import COLUMNS, Learner
from upline.ml.auto.likeness import learn_likeness
from upline.ml.auto.many_labels import learn_from_many
from upline.ml.auto.recogniser import Recogniser, shipped
from upline.ml.evaluation import FOLDS, folds_of
from upline.ml.features.known_roles import known_role_features, known_roles
from upline.ml.features.table import FEATURES, Table, table_of
from upline.ml.inputs import CaseGraph, Labels
from upline.ml.model import Model, Prediction
from upline.ml.reasons import Reasons

# From this many labels on, they are taken to show how common each role is, and scores are calibrated.
MANY = 200


class Auto(Model):
    fewest_roles = 0
    parallel = True
    needs_only_transfers = True
    sees_neighbours_labels: ClassVar[bool] = True

    recogniser: Recogniser
    # The labels that the recogniser reads around each account, if it reads any.
    known: Labels | None = None

    def fit(self, case: CaseGraph, labels: Labels) -> Self:
        if len(labels):
            present = labels.of_present_roles()
            learned, codes = self._learn(case, present), table_of(case).codes[labels.accounts]
            self.recogniser = with_confirmed_simulations(learned, codes, present).among(labels.roles)
        else:
            self.recogniser, self.basis = shipped(), "simulations"
        return self

    def _learn(self, case: CaseGraph, labels: Labels) -> Recogniser:
        table = table_of(case)
        codes, crowd = table.codes[labels.accounts], Crowd.of(case, table)
        learner = Learner(shipped().trees, COLUMNS, np.random.default_rng(self.seed))
        likeness, even = learn_likeness(codes, labels, crowd, learner), np.zeros(len(labels.roles))
        if len(labels.roles) == 1:
            self.basis = "one role"
            return Recogniser(labels.roles, likeness.trees.mapped(np.eye(1), -likeness.bar), even, likeness)
        if len(labels) < MANY:
            self.basis = "few labels"
            return Recogniser(labels.roles, learn_from_few(codes, labels, crowd, learner), even, likeness)
        folds = folds_of(labels, self.seed) % FOLDS
        if self.sees_neighbours_labels:
            self.known, codes = labels, np.hstack([codes, _known_out_of_fold(table, labels, folds)])
            added = np.arange(len(FEATURES), codes.shape[1])
            learner = replace(learner, columns=np.r_[COLUMNS, added, added])
        return Recogniser(labels.roles, *learn_from_many(codes, labels, folds, learner), likeness)

    def predict(self, case: CaseGraph, accounts: np.ndarray) -> Prediction:
        table = table_of(case)
        return self.recogniser.predict(self._codes(table, accounts), table.activity[accounts])

    def reasons(self, case: CaseGraph, accounts: np.ndarray, roles: np.ndarray) -> Reasons:
        table, trees = table_of(case), self.recogniser.trees
        codes, crowd = self._codes(table, accounts), Crowd.of(case, table)
        features = FEATURES + (known_role_features(self.known.roles) if self.known else ())
        usual = median_codes(self._codes(table, crowd.accounts))
        chosen, moved, rest = strongest(trees, features, codes, roles)
        own = np.take_along_axis(codes, chosen, axis=1)
        behind = witnesses(table, self.known, features, accounts, chosen, own >= usual[chosen])
        return Reasons(
            features, usual, trees.baseline[roles].astype(np.float32), chosen, own, moved, behind, rest
        )

    def _codes(self, table: Table, accounts: np.ndarray) -> np.ndarray:
        codes = table.codes[accounts]
        return np.hstack([codes, known_roles(table.network, self.known, accounts)]) if self.known else codes


class Portable(Auto):
    """Ignores the labels around an account, and so can be used on a case that has none."""

    sees_neighbours_labels = False

    @classmethod
    def read(cls, path: Path) -> Self:
        model = cls()
        model.recogniser, model.basis = Recogniser.read(path), "saved model"
        return model


def _known_out_of_fold(table: Table, labels: Labels, folds: np.ndarray) -> np.ndarray:
    """Each fold sees only the others' labels. Leaving out just its own would give a label away by its gap."""
    codes = np.zeros((len(labels), len(known_role_features(labels.roles))), np.uint8)
    for fold in np.unique(folds):
        own = folds == fold
        codes[own] = known_roles(table.network, labels.take(~own), labels.accounts[own])
    return codes
