"""A trial trains one variant on all folds of the labels but one, and scores that one."""

from dataclasses import dataclass

import numpy as np

from upline.ledger.arrays import Ledger
from upline.ml.evaluation import folds_of
from upline.ml.experiments.designs import EIGHTHS, Design, Variant
from upline.ml.inputs import Arrays, CaseGraph, Labels
from upline.ml.registry import model_named


@dataclass(frozen=True)
class Trial:
    variant: Variant
    seed: int  # each repeat has its own, for the folds and the model alike
    folds: int
    fold: int

    @property
    def key(self) -> str:
        return f"{self.variant.key} seed {self.seed} fold {self.fold} of {self.folds}"

    def run(self, case: CaseGraph, labels: Labels) -> Arrays:
        held_out = deal(labels, self.seed, self.folds) == self.fold
        model = model_named(self.variant.model)(self.seed, **self.variant.options)
        prediction = model.fit(case, labels.take(~held_out)).predict(case, labels.accounts[held_out])
        result = {
            "truth": labels.first[held_out],
            "predicted": prediction.likeliest,
            "scores": prediction.scores,
        }
        if losses := getattr(model, "losses", None):
            result["losses"] = np.c_[losses.training, losses.held_out]
        return result


def trials_of(
    design: Design, labels: Labels, seed: int, repeats: int | None, splits: int | None
) -> list[Trial]:
    """Split by split. `splits` keeps only the first so many."""
    folds = int(deal(labels, seed, design.folds).max()) + 1
    chosen = [(seed + repeat, fold) for repeat in range(repeats or design.repeats) for fold in range(folds)]
    return [Trial(variant, own, folds, fold) for own, fold in chosen[:splits] for variant in design.variants]


def deal(labels: Labels, seed: int, folds: int) -> np.ndarray:
    """The labels' own folds come first, since they may keep related accounts together."""
    has_own = labels.folds.min() >= 0 and len(np.unique(labels.folds)) > 1
    return folds_of(labels, seed, None if has_own else folds)


def end_of(ledger: Ledger, eighths: int) -> int:
    """The last moment of so many eighths of the time that the case covers."""
    first, last = int(ledger.time[0]), int(ledger.time[-1])
    return first + (last - first) * eighths // EIGHTHS
