"""Measures the network, learns the roles, and publishes them as one run."""

import json
import logging
import secrets
from importlib.metadata import version
from typing import Any

import numpy as np

from upline.gds_jobs import centralities
from upline.graph import leases, runs
from upline.graph.database import Graph, Row
from upline.graph.ledger_reads import StoredAccounts
from upline.graph.shelf import GraphShelf
from upline.graph.state import State
from upline.jobs.case_graph import case_graph, case_labels
from upline.jobs.settled import settled
from upline.jobs.workspace import Workspace
from upline.ml.inputs import Labels
from upline.ml.model import Prediction
from upline.ml.registry import model_named
from upline.ml.scoring import score_accounts
from upline.progress import stage

log = logging.getLogger("upline")


def analyse(workspace: Workspace, model: str, seed: int, author: str) -> Row:
    """Returns the run."""
    learner = model_named(model)
    with leases.hold(workspace.graph, "analysis") as graph:
        seen = settled(workspace)
        case = case_graph(graph, seen)
        assert isinstance(case.accounts, StoredAccounts)
        labels = case_labels(graph, case)
        prediction = score_accounts(learner, case, labels, seed)
        properties = _role_properties(prediction, case.accounts)
        if not _measures_are_on_accounts(graph, seen):
            properties |= {name: values.tolist() for name, values in case.centralities.items()}
        run = {"id": secrets.token_hex(6), "model": model, "seed": seed, "author": author}
        run["details"] = json.dumps(_details(prediction, properties, labels))
        with stage("Writing roles"):
            runs.publish(graph, seen, run, case.accounts.nodes.tolist(), properties)
        GraphShelf(graph, seen).clear_older()
        return runs.current_run(graph) or {}


def _measures_are_on_accounts(graph: Graph, seen: State) -> bool:
    previous = runs.current_run(graph)
    return previous is not None and previous["revision"] == seen.revision


def _role_properties(prediction: Prediction, accounts: StoredAccounts) -> dict[str, list[Any]]:
    scored = prediction.likeliest >= 0
    role = np.array(prediction.roles, object)[prediction.likeliest]
    score = prediction.scores[np.arange(len(accounts)), prediction.likeliest].astype(object)
    return {
        "likeliest_role": np.where(scored, role, None).tolist(),
        "predicted_role": np.where(
            scored & prediction.supported & accounts.can_be_suspect, role, None
        ).tolist(),
        "role_score": np.where(scored, score, None).tolist(),
        "role_scores": [s if ok else None for s, ok in zip(prediction.scores.tolist(), scored, strict=True)],
    }


def _details(prediction: Prediction, properties: dict[str, list[Any]], labels: Labels) -> Row:
    estimated = centralities.is_estimated(len(prediction.likeliest))
    if estimated:
        log.info("Betweenness is estimated from %d starting accounts.", centralities.SAMPLED_SOURCES)
    return {
        "roles": prediction.roles,
        "predicted": {role: properties["predicted_role"].count(role) for role in prediction.roles},
        "labels": len(labels),
        "betweenness": "estimated" if estimated else "exact",
        "versions": {name: version(name) for name in ("upline", "numpy", "scikit-learn", "graphdatascience")},
    }
