"""What each part of the default model is worth: macro-F1 with that part taken out.

    python -m benchmarks.ablation DATA [features|learning] [ROW...]

It never uses fold 0 of a public set, or a held-out simulated case.
"""

import re
import sys
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl

from benchmarks.accuracy import SETS
from upline.jobs.pretrain import simulated_case
from upline.ledger.arrays import Ledger
from upline.ml import evaluation
from upline.ml.auto import confirming, few_labels, learning, many_labels, model
from upline.ml.features.table import FEATURES
from upline.ml.inputs import CaseGraph, Labels
from upline.simulation import development

RINGS = 0, 1, 2, 7, 8
# The shipped model reads every feature, so it is switched off where features are taken out.
NO_SIMULATIONS = [(learning, "HEAD_START_PENALTY", 1e9), (confirming, "LARGEST_VOTE", 0)]


def without(pattern):
    columns = np.array([c for c in model.COLUMNS if not re.search(pattern, FEATURES[c].name)])
    return [*NO_SIMULATIONS, (model, "COLUMNS", columns)]


PARTS = {
    "features": {
        "nothing": NO_SIMULATIONS,
        "pairs": without(r"\.(average|highest|lowest)\."),
        "neighbours' averages": without(r"^(payers|payees|main_partners|two_steps)\."),
        "neighbours' labels": [*NO_SIMULATIONS, (model.Auto, "sees_neighbours_labels", False)],
        "rank in the hierarchy": without("downline|tiers_above|trophic"),
        "loops and scatter-gather": without("loops_of|scatters|gathers"),
        "commission ratios": without(r"\.cut|commission|payments_per_receipt"),
        "thresholds for F1": [*NO_SIMULATIONS, (many_labels, "FAVOUR", 0)],
    },
    "learning": {
        "nothing": [],
        "simulations": NO_SIMULATIONS,
        "unlabelled accounts": [(model, "MANY", 0)],
        "the linear models": [(few_labels, "LINEAR", 0), (few_labels, "CENTRES", 0)],
        "lookalikes": [(few_labels, "LOOKALIKES", 0)],
        "how common roles are": [(few_labels, "BY_RANK", 0), (few_labels, "BY_SHARE", 0)],
    },
}


def training_folds(folder):
    transfers = pl.read_csv(folder / "transfers.csv.gz", infer_schema=False)
    times = pl.col("timestamp").str.to_datetime(time_zone="UTC")
    ledger = Ledger.from_frame(transfers.with_columns(times, pl.col("amount").cast(pl.Float64)))
    labels = pl.read_csv(folder / "labels.csv", schema_overrides={"account": pl.String}).filter(
        pl.col("fold") != 0
    )
    return CaseGraph(ledger.accounts, lambda: ledger, dict), Labels.from_frame(labels, ledger.accounts)


def macro_f1(case, labels, per_role, seed):
    masks = evaluation.trials(labels, seed, per_role=per_role)
    counts = [evaluation.tested(model.Auto(seed), case, labels, mask) for mask in masks]
    return (evaluation.averaged if per_role else evaluation.pooled)(labels.roles, counts)["macro_f1"][0]


def main(data, part="features", *rows):
    sets = [training_folds(Path(data, name)) for name in SETS]
    rings, per_role = [simulated_case(development(seed)) for seed in RINGS], 5 if part == "learning" else None
    print("without", *SETS, "simulated", sep=" | ")
    for name in rows or PARTS[part]:
        with ExitStack() as stack:
            # It only withholds roles, which macro-F1 doesn't see.
            for change in [(model, "learn_likeness", lambda *_: None), *PARTS[part][name]]:
                stack.enter_context(patch.object(*change))
            scores = [
                np.mean([macro_f1(*one, per_role, seed) for seed in range(1 if per_role else 3)])
                for one in sets
            ]
            scores.append(np.mean([macro_f1(*one, per_role, 0) for one in rings]))
        print(name, *(f"{score:.3f}" for score in scores), sep=" | ", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
