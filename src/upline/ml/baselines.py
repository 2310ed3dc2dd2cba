"""The four classifiers that Han et al. compare, each on that paper's 17 features."""

from abc import abstractmethod
from typing import Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

from upline.ml.daily import FEATURES, paper_features
from upline.ml.ec4prr import EC4PRRClassifier, LogScale, SteadyNB
from upline.ml.inputs import Arrays, CaseGraph, Labels
from upline.ml.model import Model, Prediction
from upline.ml.reasons import THIN


class PaperClassifier(Model):
    """A scikit-learn classifier on some or all of the 17 features."""

    def __init__(self, seed: int = 0, features: tuple[str, ...] = FEATURES) -> None:
        super().__init__(seed)
        self.features = features

    @abstractmethod
    def build(self) -> BaseEstimator:
        """The unfitted classifier."""

    def fit(self, case: CaseGraph, labels: Labels) -> Self:
        self.roles = labels.roles
        has_choice = len(np.unique(labels.first)) > 1
        self.classifier = self.build() if has_choice else DummyClassifier()
        self.classifier.fit(paper_features(case, self.features)[labels.accounts], labels.first)
        return self

    def predict(self, case: CaseGraph, accounts: np.ndarray) -> Prediction:
        scores = np.zeros((len(accounts), len(self.roles)))
        if len(accounts):
            features = paper_features(case, self.features)[accounts]
            scores[:, self.classifier.classes_] = self.classifier.predict_proba(features)
        return Prediction(self.roles, scores, scores.argmax(axis=1), _transfers(case)[accounts] > THIN)


class EC4PRR(PaperClassifier):
    def build(self) -> BaseEstimator:
        return EC4PRRClassifier(random_state=self.seed)


class NaiveBayes(PaperClassifier):
    def build(self) -> BaseEstimator:
        return make_pipeline(LogScale(), SteadyNB())


class SVM(PaperClassifier):
    # A kernel machine's cost grows with the square of its training set.
    MOST_PER_ROLE = 2000

    def fit(self, case: CaseGraph, labels: Labels) -> Self:
        shuffled = np.random.default_rng(self.seed).permutation(len(labels))
        by_role = [shuffled[labels.first[shuffled] == role] for role in range(len(labels.roles))]
        kept = np.concatenate([entries[: self.MOST_PER_ROLE] for entries in by_role])
        return super().fit(case, labels.take(np.sort(kept)))

    def build(self) -> BaseEstimator:
        return make_pipeline(LogScale(), _MarginSVC(C=10))


class _MarginSVC(SVC):
    """Scores from the margins. Calibrating them would need several examples of every role."""

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        margins = self.decision_function(X)
        return softmax(margins if margins.ndim == 2 else np.c_[-margins, margins], axis=1)


class Forest(PaperClassifier):
    def build(self) -> BaseEstimator:
        # Trees compare 32-bit values and take those within 1e-7 as equal. A variance of amounts
        # can overflow that range, and a betweenness can vanish in it.
        forest = RandomForestClassifier(100, class_weight="balanced", random_state=self.seed)
        return make_pipeline(FunctionTransformer(_logarithm), forest)


def _transfers(case: CaseGraph) -> np.ndarray:
    def count() -> Arrays:
        ends = np.r_[case.ledger.source, case.ledger.target]
        return {"transfers": np.bincount(ends, minlength=len(case.accounts))}

    return case.kept("transfer-counts-1", count)["transfers"]


def _logarithm(features: np.ndarray) -> np.ndarray:
    return np.arcsinh(features * 1e12)
