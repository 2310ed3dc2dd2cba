"""Fits the weights that score a tie as a link to an upline, on simulated development rings."""

import json

import numpy as np
import polars as pl
from scipy.optimize import minimize

from upline.ledger.arrays import Ledger
from upline.simulation import development, simulate
from upline.tracing import uplines
from upline.tracing.ties import knows_roles, people, ties

SEEDS = range(1000, 1036)
KINDS = "credit", "deposit", "pyramid"
MISTAKEN = 0.03  # the share of roles swapped, since real roles are predictions


def examples(seed):
    """Each ring three times over: with its roles, with their names unknown, and with one role for all."""
    case, rng = simulate(development(seed, KINDS[seed % 3])), np.random.default_rng(seed)
    ledger, role = Ledger.from_frame(case.transfers), case.main_roles["role"].to_numpy()
    role = np.where(rng.random(len(role)) < MISTAKEN, rng.permutation(role), role).astype(str)
    known = case.tree.with_columns(role=role, id_number="holder").filter(pl.col("role") != "uninvolved")
    for naming in (pl.col("role"), pl.col("role") + "?", pl.lit("member")):
        suspects = people(ledger, known.with_columns(role=naming))
        above = suspects.select(upline="account", above="person")
        true = (
            suspects.join(above, on="upline")
            .select("above", below="person", true=pl.lit(True))
            .unique("below")
        )
        found = uplines.candidates(ties(ledger, suspects), knows_roles(suspects["role"]))
        found = found.join(true, on=["below", "above"], how="left")
        yield found.select(
            "link", "signs", pl.col("true").fill_null(False), who=pl.col("below") + seed * 10**5
        )


def fit(rows):
    """A multinomial logit over each person's ties, in which having no upline scores zero."""
    signs, true = rows["signs"].to_numpy(), rows["true"].to_numpy()
    who = np.unique(rows["who"], return_inverse=True)[1]

    def loss(weights):
        score = signs @ weights
        total = 1 + np.bincount(who, np.exp(score))
        slope = signs.T @ (np.exp(score) / total[who] - true) + weights
        return np.log(total).sum() - score[true].sum() + weights @ weights / 2, slope

    weights = minimize(loss, np.zeros(signs.shape[1]), jac=True, method="L-BFGS-B").x
    return dict(zip(uplines.SIGNS, weights.round(2).tolist(), strict=True))


if __name__ == "__main__":
    everything = pl.concat(found for seed in SEEDS for found in examples(seed))
    fitted = {link: fit(everything.filter(link=link)) for link in everything["link"].unique().sort()}
    uplines.WEIGHTS.write_text(json.dumps(fitted, indent=1) + "\n")
