"""Scores accounts that a network has never seen, without training anything again."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from upline.ledger.arrays import Ledger
from upline.ml.cnn.matrices import Matrices, Rows, neighbours
from upline.ml.cnn.models import Convolutional
from upline.ml.inputs import Arrays
from upline.ml.model import Prediction
from upline.ml.registry import model_named
from upline.ml.walks.vectors import place_new_accounts


@dataclass(frozen=True)
class Newcomers:
    accounts: np.ndarray  # positions in the ledger's accounts
    vectors: np.ndarray
    prediction: Prediction


def score_newcomers(name: str, learned: Arrays, ledger: Ledger, seed: int) -> Newcomers:
    """`learned` is from the model with this name and seed, fitted when the ledger was smaller."""
    position_now = ledger.accounts.positions(pl.Series(learned["ids"]))
    position_then = np.full(len(ledger.accounts), -1)
    position_then[position_now[position_now >= 0]] = np.flatnonzero(position_now >= 0)
    new = np.flatnonzero(position_then < 0)
    kind = model_named(name)
    assert issubclass(kind, Convolutional)
    model, vectors = kind.restored(learned, seed), place_new_accounts(ledger, learned, position_then, seed)
    matrices = Matrices(Rows.of(ledger, vectors, model.unit), neighbours(ledger, vectors, new))
    return Newcomers(new, vectors[new], model.score(matrices))
