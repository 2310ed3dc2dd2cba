"""Cross-validates models on the case's labels. Nothing is published."""

import numpy as np
import polars as pl

from upline.graph.database import Graph
from upline.graph.state import State
from upline.jobs.case_graph import case_graph, case_labels
from upline.jobs.settled import reading
from upline.jobs.workspace import Workspace
from upline.ml import evaluation
from upline.ml.inputs import CaseGraph, Labels
from upline.ml.registry import model_named
from upline.progress import stage


def evaluate(workspace: Workspace, models: list[str], seed: int, folds: int | None = None) -> pl.DataFrame:
    for model in models:
        model_named(model)

    def all_models(graph: Graph, state: State) -> pl.DataFrame:
        case = case_graph(graph, state)
        labels = case_labels(graph, case)
        evaluation.require_two_roles(labels)
        dealt = evaluation.folds_of(labels, seed, folds)
        return pl.concat(_cross_validate(model, case, labels, dealt, seed) for model in models)

    return reading(workspace, all_models)


def _cross_validate(
    model: str, case: CaseGraph, labels: Labels, folds: np.ndarray, seed: int
) -> pl.DataFrame:
    predicted = np.empty(len(labels), np.int64)
    with stage(f"Cross-validating {model}", folds.max() + 1) as advance:
        for fold in range(folds.max() + 1):
            predicted[folds == fold] = evaluation.held_out_roles(
                model_named(model)(seed), case, labels, folds == fold
            )
            advance(1)
    counts = evaluation.confusion(labels.first, predicted, len(labels.roles))
    return evaluation.figures(labels.roles, counts).select(pl.lit(model).alias("model"), pl.all())
