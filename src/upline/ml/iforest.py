"""The baseline of Lv et al.: an isolation forest on statistical, network and periodic features."""

from typing import Self

import numpy as np
import polars as pl
from sklearn.ensemble import IsolationForest
from sklearn.metrics import f1_score

from upline.ledger.arrays import DAY, Ledger
from upline.ml.baselines import NaiveBayes
from upline.ml.daily import paper_features
from upline.ml.ec4prr import LogScale
from upline.ml.inputs import Arrays, CaseGraph, Labels
from upline.ml.model import Model, Prediction

OUTLIER_SHARES = (0.01, 0.08, 0.1)


class Isolation(Model):
    """Inliers get the commonest role. Where there are several others, naive Bayes shares the outliers out."""

    def fit(self, case: CaseGraph, labels: Labels) -> Self:
        self.roles, self.common = labels.roles, np.bincount(labels.first).argmax()
        features, is_rare = _features(case)[labels.accounts], labels.first != self.common
        self.forest = IsolationForest(random_state=self.seed).fit(features)
        oddness = -self.forest.score_samples(features)
        thresholds = np.quantile(oddness, 1 - np.array(OUTLIER_SHARES))
        self.threshold = max(thresholds, key=lambda at: f1_score(is_rare, oddness > at, zero_division=0))
        self.among_rare = NaiveBayes().fit(case, labels.take(is_rare) if is_rare.any() else labels)
        return self

    def predict(self, case: CaseGraph, accounts: np.ndarray) -> Prediction:
        rare = self.among_rare.predict(case, accounts)
        if not len(accounts):
            return rare
        oddness = -self.forest.score_samples(_features(case)[accounts])
        outlying = np.interp(oddness, [0, self.threshold, 1], [0, 0.5, 1])
        scores = rare.scores * outlying[:, None]
        scores[:, self.common] += 1 - outlying
        likeliest = np.where(oddness > self.threshold, rare.likeliest, self.common)
        return Prediction(self.roles, scores.clip(max=1), likeliest, rare.supported)


def _features(case: CaseGraph) -> np.ndarray:
    periodic = case.kept("rhythms-1", lambda: rhythms(case.ledger))
    return np.column_stack([LogScale().fit_transform(paper_features(case)), *periodic.values()])


def rhythms(ledger: Ledger) -> Arrays:
    """For the day, the week and the month: where in it an account's transfers fall, and how tightly."""
    days = ledger.local_time / DAY
    dates = pl.Series(ledger.local_time).cast(pl.Datetime("us")).dt
    phases = {"day": days % 1, "week": days / 7 % 1, "month": ((dates.day() - 1) / dates.days_in_month())}
    accounts = len(ledger.accounts)
    found: Arrays = {}
    for period, phase in phases.items():
        angle = (2 * np.pi * np.asarray(phase)).astype(np.float32)
        for direction, account in ("in", ledger.target), ("out", ledger.source):
            count = np.bincount(account, minlength=accounts).clip(min=1)
            x, y = (np.bincount(account, wave(angle), accounts) / count for wave in (np.cos, np.sin))
            name = f"{period}_{direction}"
            found |= {f"{name}_cosine": x, f"{name}_sine": y, f"{name}_tightness": np.hypot(x, y)}
    return found
