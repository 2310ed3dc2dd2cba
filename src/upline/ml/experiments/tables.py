"""Sums up an experiment's trials as tables of plain values."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.stats import ttest_rel
from sklearn.metrics import auc, roc_curve

from upline.ml.evaluation import confusion, figures
from upline.ml.experiments.designs import EIGHTHS, Design
from upline.ml.experiments.trials import Trial
from upline.ml.inputs import Arrays, Labels

Row = dict[str, Any]
Tables = dict[str, list[Row]]


@dataclass(frozen=True)
class Outcome:
    """One variant's results, split by split."""

    splits: list[Arrays]
    labels: Labels

    def counts(self, splits: Sequence[Arrays]) -> np.ndarray:
        return np.sum([confusion(s["truth"], s["predicted"], len(self.labels.roles)) for s in splits], axis=0)

    def by_split(self, measure: str) -> list[float]:
        return [figures(self.labels.roles, self.counts([split]))[measure][0] for split in self.splits]

    def roles(self) -> list[Row]:
        """With the confusion matrix, over all splits together."""
        return figures(self.labels.roles, self.counts(self.splits)).drop("macro_f1", "micro_f1").to_dicts()

    def scores(self) -> list[Row]:
        pooled, curve = figures(self.labels.roles, self.counts(self.splits)), self._curve()
        by_split = self.by_split("macro_f1")
        return [
            {
                "splits": len(by_split),
                "macro_f1": pooled["macro_f1"][0],
                "macro_f1_sd": float(np.std(by_split, ddof=1)) if len(by_split) > 1 else None,
                "micro_f1": pooled["micro_f1"][0],
                "auc": round(auc(*curve), 4) if curve else None,
            }
        ]

    def roc(self) -> list[Row]:
        points = zip(*(rates.tolist() for rates in self._curve()), strict=True)
        return [{"false_positive_rate": false, "true_positive_rate": true} for false, true in points]

    def losses(self) -> list[Row]:
        return [
            {"split": number, "epoch": epoch, "training_loss": training, "held_out_loss": held_out}
            for number, split in enumerate(self.splits, 1)
            for epoch, (training, held_out) in enumerate(split.get("losses", np.empty(0)).tolist(), 1)
        ]

    def _curve(self) -> tuple[np.ndarray, ...]:
        """Every other role against the commonest. Empty where only one side was tested."""
        common = np.bincount(self.labels.first).argmax()
        is_rare = np.concatenate([split["truth"] != common for split in self.splits])
        score = np.concatenate([1 - split["scores"][:, common] for split in self.splits])
        return roc_curve(is_rare, np.nan_to_num(score))[:2] if 0 < is_rare.mean() < 1 else ()


def summarise(design: Design, trials: Sequence[Trial], results: Sequence[Arrays], labels: Labels) -> Tables:
    """`scores` comes first. A table with no rows is left out."""
    outcomes: dict[tuple[str, int], Outcome] = defaultdict(lambda: Outcome([], labels))
    for trial, result in zip(trials, results, strict=True):
        outcomes[trial.variant.name, trial.variant.eighths].splits.append(result)
    over_time = any(eighths < EIGHTHS for _, eighths in outcomes)
    tables: Tables = defaultdict(list)
    for (name, eighths), outcome in outcomes.items():
        heading: Row = {"method": name, "eighths": eighths} if over_time else {"method": name}
        for table in (Outcome.scores, Outcome.roles, *([] if over_time else [Outcome.roc, Outcome.losses])):
            tables[table.__name__] += [heading | row for row in table(outcome)]
    if design.champion:
        tables["t-test"] = list(
            _t_tests({name: each for (name, _), each in outcomes.items()}, design.champion)
        )
    return {name: rows for name, rows in tables.items() if rows}


def _t_tests(outcomes: dict[str, Outcome], champion: str) -> Iterator[Row]:
    """Paired over the splits. The paper tests accuracy, which is micro-F1."""
    for name in (name for name in outcomes if name != champion):
        for measure in "micro_f1", "macro_f1":
            ours, theirs = (np.array(outcomes[each].by_split(measure)) for each in (champion, name))
            if np.ptp(ours - theirs) > 1e-12:
                test = ttest_rel(ours, theirs)
                found = {"difference": (ours - theirs).mean(), "t": test.statistic, "p": test.pvalue}
                rounded = {column: float(f"{value:.3g}") for column, value in found.items()}
                yield {"method": champion, "against": name, "measure": measure} | rounded
