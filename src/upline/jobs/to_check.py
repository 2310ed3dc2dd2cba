"""The accounts whose labels would teach the model most, and the labels that look wrong."""

import numpy as np

from upline.graph import runs, suspects
from upline.graph.database import Graph, Row
from upline.ml.checking import likely_wrong, most_instructive

COLUMNS = (
    "account",
    "name",
    "reason",
    "known_role",
    "likeliest_role",
    "role_score",
    "rival_role",
    "rival_score",
)


def to_check(graph: Graph, limit: int | None) -> list[Row]:
    """Up to `limit` of each. It goes by today's labels, so an account drops out once it has been checked."""
    run = runs.required_run(graph)
    roles, found = run["roles"], suspects.all_scores(graph)
    scores = np.array(found["scores"], float).reshape(-1, len(roles))
    unlabelled = np.array([not known for known in found["known"]], bool)
    instructive = most_instructive(scores, run["labels"], run["seed"])
    holds = np.array([[role in known for role in roles] for known in found["known"]], bool).reshape(
        scores.shape
    )
    chosen = {
        "would teach": instructive[unlabelled[instructive]],
        "looks wrong": likely_wrong(scores, holds),
    }
    picked = [(reason, row) for reason, rows in chosen.items() for row in rows[:limit]]
    accounts = suspects.with_roles(graph, [found["id"][row] for _, row in picked])
    return [
        account | {"reason": reason} | _rival(dict(zip(roles, scores[row].tolist(), strict=True)), account)
        for (reason, row), account in zip(picked, accounts, strict=True)
    ]


def _rival(scores: dict[str, float], account: Row) -> Row:
    """The label that the model doubts, or else its second choice."""
    others = {role: score for role, score in scores.items() if role != account["likeliest_role"]}
    rival = (
        account["known_role"]
        if account["known_role"] in others
        else max(others, key=others.__getitem__, default=None)
    )
    return {"rival_role": rival, "rival_score": others.get(rival or "")}
