"""The one interface that every model sits behind."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from upline.ml.inputs import CaseGraph, Labels


@dataclass(frozen=True)
class Prediction:
    """One row per account asked for."""

    roles: tuple[str, ...]
    scores: np.ndarray  # accounts by roles, from 0 to 1; NaN for an account left unscored
    likeliest: np.ndarray  # the forced choice as a position in `roles`, or -1 where unscored
    supported: np.ndarray  # bool: whether the evidence is enough to name that role

    @classmethod
    def from_scores(cls, roles: tuple[str, ...], scores: np.ndarray) -> "Prediction":
        return cls(roles, scores, scores.argmax(axis=1), np.ones(len(scores), bool))


class Model(ABC):
    # A slow model is trained once, so an analysis leaves the labelled accounts unscored.
    slow: ClassVar[bool] = False

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    @abstractmethod
    def fit(self, case: CaseGraph, labels: Labels) -> Self:
        """Learn from these labels alone. A role in `labels.roles` may have no example."""

    @abstractmethod
    def predict(self, case: CaseGraph, accounts: np.ndarray) -> Prediction:
        """Score the accounts at these positions."""
