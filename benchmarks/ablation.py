"""What each part of the default model is worth: macro-F1 with that part taken out.

    python -m benchmarks.ablation DATA [features|learning] [ROW...]
    python -m benchmarks.ablation DATA checking     what --to-check is worth, over many draws
    python -m benchmarks.ablation DATA bystanders   labels for members only, without the shipped model's help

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
from upline.ml.auto import confirming, few_labels, learning, likeness, many_labels, model
from upline.ml.checking import most_instructive
from upline.ml.features.table import FEATURES
from upline.ml.inputs import CaseGraph, Labels
from upline.simulation import development

RINGS = 0, 1, 2, 7, 8
DRAWS = 80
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


def with_40_more(case, labels, seed):
    """Macro-F1 from 5 labels a role and 40 more: at random, and from --to-check."""
    rest, rng = evaluation.trials(labels, seed, per_role=5)[0], np.random.default_rng(seed)
    others = rng.permutation(np.setdiff1d(np.arange(len(case.accounts)), labels.accounts[~rest]))
    scores = model.Auto(seed).fit(case, labels.take(~rest)).predict(case, others).scores
    for order in others, others[most_instructive(scores, (~rest).sum(), seed)]:
        held_out = rest & ~np.isin(labels.accounts, order[np.isin(order, labels.accounts)][:40])
        counts = evaluation.tested(model.Auto(seed), case, labels, held_out)
        yield evaluation.figures(labels.roles, counts)["macro_f1"][0]


def checking(sets):
    with patch.object(model, "learn_likeness", lambda *_: None):
        for name, one in zip(SETS, sets, strict=True):
            chance, checked = np.array([list(with_40_more(*one, seed)) for seed in range(DRAWS)]).T
            error = (checked - chance).std() / DRAWS**0.5
            print(f"{name}: {checked.mean():.3f} against {chance.mean():.3f} at random, ±{error:.3f}")


def bystanders(rings):
    named = []
    for case, truth in rings:
        lawful = np.array(truth.roles)[truth.first] == "uninvolved"
        known = ~lawful & (np.random.default_rng(0).random(len(truth)) < 0.2)
        with patch.object(likeness, "_involvement", lambda *_: None):
            has_role = model.Auto().fit(case, truth.take(known)).predict(case, truth.accounts).supported
        named.append([has_role[lawful].mean(), has_role[~lawful & ~known].mean()])
    print("lawful accounts and members given a role, by ring:", np.round(named, 3).tolist())


def main(data, part="features", *rows):
    sets = [training_folds(Path(data, name)) for name in SETS]
    rings, per_role = [simulated_case(development(seed)) for seed in RINGS], 5 if part == "learning" else None
    if part not in PARTS:
        return checking(sets) if part == "checking" else bystanders(rings)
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
