"""How far to trust an analysis, judged by how it did on labelled accounts without their labels."""

from typing import Any

import numpy as np

from upline.ml.inputs import Labels
from upline.ml.model import Prediction

ENOUGH_TO_TELL = 10  # labelled accounts of a role
BASES = {
    "labels": "Scores were learned from this case's labels.",
    "few labels": "There are few labels, so scores rank the accounts but aren't probabilities.",
    "one role": "All labels have one role, so a score says only how like those accounts an account is.",
    "simulations": "There are no labels, so these roles rest on simulated rings alone. Treat them as leads.",
    "saved model": "These roles come from a model saved on another case, and weren't checked on this one.",
}


def trust(prediction: Prediction, named: np.ndarray, labels: Labels, basis: str) -> dict[str, Any]:
    """`named` is each account's predicted role as a position, or -1 where it has none."""
    unlabelled = np.delete(named, labels.accounts)
    checked = basis != "saved model" and bool((prediction.likeliest[labels.accounts] >= 0).any())
    rows = [
        {"role": role}
        | _figures(named[labels.accounts] == column, labels, role, checked)
        | {"unlabelled": int((unlabelled == column).sum())}
        for column, role in enumerate(prediction.roles)
    ]
    return {
        "basis": basis,
        "trust": rows,
        "unlabelled_without_role": int((unlabelled < 0).sum()),
        "notes": _notes(basis, rows, checked),
    }


def _figures(is_named: np.ndarray, labels: Labels, role: str, checked: bool) -> dict[str, Any]:
    if role not in labels.roles:
        return {"labelled": 0, "precision": None, "recall": None}
    column = labels.roles.index(role)
    holds, is_main = labels.holds[:, column], labels.first == column
    telling = checked and is_main.sum() >= ENOUGH_TO_TELL
    return {
        "labelled": int(holds.sum()),
        "precision": float(holds[is_named].mean()) if telling and is_named.any() else None,
        "recall": float(is_named[is_main].mean()) if telling else None,
    }


def _notes(basis: str, rows: list[dict[str, Any]], checked: bool) -> list[str]:
    if basis in ("simulations", "saved model"):
        return [BASES[basis]]
    notes = [] if basis == "labels" else [BASES[basis]]
    if not checked:
        return [*notes, "Labelled accounts were left unscored, so there is no precision or recall to give."]
    if any(row["recall"] is not None for row in rows):
        notes.append(
            "Precision and recall are cross-validated, and hold for accounts like the labelled ones."
        )
    if few := [row["role"] for row in rows if row["labelled"] and row["recall"] is None]:
        notes.append(f"Too few labels to tell precision and recall for: {', '.join(few)}.")
    if simulated := [row["role"] for row in rows if not row["labelled"]]:
        notes.append(
            f"These roles have no labels, and rest on simulated rings alone: {', '.join(simulated)}."
        )
    return notes
