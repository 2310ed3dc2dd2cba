"""Learns the model that ships with Upline from cases whose true roles are known."""

from collections.abc import Iterable

import numpy as np

from upline.ml.auto.boosting import Examples, Recipe, boost
from upline.ml.auto.learning import COLUMNS
from upline.ml.auto.recogniser import Recogniser
from upline.ml.auto.trees import Trees
from upline.ml.features.table import table_of
from upline.ml.inputs import CaseGraph, Labels

RECIPE = Recipe(rounds=160, rate=0.3, tries=400, rows=30_000, damping=20.0)
# Of each role in each case. More cases teach more than more accounts of one.
MOST_PER_ROLE = 150


def pretrain(cases: Iterable[tuple[CaseGraph, Labels]], roles: tuple[str, ...]) -> Recogniser:
    rng = np.random.default_rng(0)
    parts = [_examples(case, truth, roles, rng) for case, truth in cases]
    codes, holds, weight = (np.concatenate(part) for part in zip(*parts, strict=True))
    start = np.log(np.average(holds, 0, weight) + 1e-4)
    examples = Examples(codes, holds, weight / weight.mean(), np.tile(start, (len(codes), 1)))
    trees = boost(examples, COLUMNS, RECIPE, rng).mapped(np.eye(len(roles)), start)
    # Coarse values halve the file and change no score by much.
    return Recogniser(
        roles, Trees(trees.feature, trees.cut, np.round(trees.value * 256) / 256), np.zeros(len(roles))
    )


def _examples(
    case: CaseGraph, truth: Labels, roles: tuple[str, ...], rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    odds = np.minimum(MOST_PER_ROLE / np.bincount(truth.first)[truth.first], 1)
    kept = rng.random(len(truth)) < odds
    holds = np.zeros((kept.sum(), len(roles)), bool)
    holds[:, [roles.index(role) for role in truth.roles]] = truth.holds[kept]
    return table_of(case).codes[truth.accounts[kept]], holds, odds[kept] ** -0.7
