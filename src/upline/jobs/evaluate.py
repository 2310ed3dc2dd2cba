"""Tests models on the case's labels. Nothing is published."""

import polars as pl

from upline.graph.database import Graph
from upline.graph.state import State
from upline.jobs.pieces import View, piece, spread
from upline.jobs.settled import reading
from upline.jobs.workspace import Workspace
from upline.ml import evaluation
from upline.ml.inputs import Arrays
from upline.ml.registry import model_named


def evaluate(
    workspace: Workspace,
    models: list[str],
    seed: int,
    folds: int | None = None,
    labels_per_role: int | None = None,
) -> pl.DataFrame:
    for model in models:
        model_named(model)

    def all_models(graph: Graph, state: State) -> pl.DataFrame:
        view, plan = View(graph, state), {"seed": seed, "folds": folds, "per_role": labels_per_role}
        count = len(evaluation.trials(view.labels, seed, folds, labels_per_role))
        if any(model_named(model).walks for model in models):
            from upline.jobs.walks import shelved_vectors

            shelved_vectors(view, seed)
        calls = [{"model": model, "trial": trial} | plan for model in models for trial in range(count)]
        results = iter(spread(view, "Evaluating", held_out, calls))
        summary = evaluation.averaged if labels_per_role else evaluation.pooled
        return pl.concat(
            summary(view.labels.roles, [next(results)["counts"] for _ in range(count)]).select(
                pl.lit(model).alias("model"), pl.all()
            )
            for model in models
        )

    return reading(workspace, all_models)


@piece
def held_out(
    view: View, model: str, trial: int, seed: int, folds: int | None, per_role: int | None
) -> Arrays:
    tested = evaluation.trials(view.labels, seed, folds, per_role)[trial]
    return {"counts": evaluation.tested(model_named(model)(seed), view.case, view.labels, tested)}
