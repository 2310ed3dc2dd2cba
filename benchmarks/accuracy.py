"""The default model beside its peers, through the public API, as the mean of three seeds.

    python -m benchmarks.accuracy public DATA [SET...]   macro-F1 in 5 folds and with 5 labels a role
    python -m benchmarks.accuracy leads DATA [SET...]    --to-check against chance, and thin accounts
    python -m benchmarks.accuracy simulated [CASE...]    the held-out simulated cases, against true roles

DATA has a folder for each set, with transfers.csv.gz and labels.csv. Each figure is one line of JSON.
"""

import argparse
import json
import logging
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from benchmarks.graph_peers import PEERS, register
from upline import Case
from upline.graph.suspects import LAWFUL_ROLES
from upline.simulation import HELD_OUT, simulate

SETS = "eth-ponzi-roles", "eth-fraud-4class", "amlsim-20k"
SEEDS = 0, 1, 2
DRAWS = 12  # of first labels to add to, since one draw can move macro-F1 by 0.05
ROLES = """MATCH (a:Account) RETURN a.id AS account, a.likeliest_role AS likeliest, a.predicted_role AS named,
a.known_role AS known, COUNT { (a)-[:TRANSFER]-() } AS transfers"""


def report(case, measure, model, figures):
    row = {"case": case, "measure": measure, "model": model, "mean": round(float(np.mean(figures)), 4)}
    print(json.dumps(row | {"each": np.round(figures, 4).tolist()}), flush=True)


@contextmanager
def loaded(transfers, keep=None, **settings):
    with tempfile.TemporaryDirectory() as scratch:
        case = Case.create(keep or Path(scratch, "case"), **settings)
        try:
            case.load(transfers)
            yield case
        finally:
            case.close() if keep else case.stop()


def analysed(case, labels, model="auto", seed=0):
    """The unlabelled accounts, after learning from these labels alone."""
    if labels is not None:
        case.label(labels[["account", "role"]], replace=True)
    case.analyse(model, seed=seed)
    roles = case.query(ROLES).set_index("account")
    return roles[roles["known"].isna()]


def macro_f1(roles, truth):
    both = roles.join(truth.set_index("account"), how="inner")
    return f1_score(both["role"], both["likeliest"], labels=both["role"].unique(), average="macro")


def five_a_role(truth, seed):
    """Or half of a role's accounts, where it has fewer than ten."""
    shuffled = truth.sample(frac=1, random_state=seed)
    by_role = shuffled.groupby("role")["role"]
    return shuffled[by_role.cumcount() < (by_role.transform("size") // 2).clip(1, 5)]


def accused(roles):
    return (roles["named"].notna() & ~roles["named"].isin(LAWFUL_ROLES)).mean()


def public(name, case, labels, models):
    case.label(labels, replace=True)
    for measure, per_role in ("5 labels a role", 5), ("5 folds", None):
        # With so few labels, "portable" and "auto" are the same.
        for model in (model for model in models if not per_role or model != "portable"):
            runs = [case.evaluate(model, seed=seed, labels_per_role=per_role) for seed in SEEDS]
            report(name, measure, model, [figures["macro_f1"][0] for figures in runs])


def leads(name, case, labels):
    """Only accounts whose role the set gives can be checked, or picked at random."""
    if len(unlabelled := analysed(case, labels).query("transfers <= 2")):
        report(name, "thin unlabelled accounts accused", "auto", [accused(unlabelled)])
    scores = {"at random": [], "to check": []}
    for seed in range(DRAWS):
        first = five_a_role(labels, seed)
        analysed(case, first, seed=seed)
        rest = labels.drop(first.index)
        listed = case.to_check(limit=None).query("reason == 'would teach'")[["account"]].merge(rest)
        for how, more in ("at random", rest.sample(40, random_state=seed)), ("to check", listed.head(40)):
            scores[how].append(macro_f1(analysed(case, pd.concat([first, more]), seed=seed), labels))
    for how, figures in scores.items():
        report(name, f"5 labels a role and 40 {how}", "auto", figures)


def simulated(name, case, ring):
    truth, given = ring.main_roles.to_pandas(), ring.labels.to_pandas()
    unaided = analysed(case, None)
    if ring.scenario.kind == "none":
        return report(name, "no ring: accused", "auto", [accused(unaided)])
    report(name, "no labels", "auto", [macro_f1(unaided, truth)])
    for model in "auto", *PEERS:
        report(
            name, "its own labels", model, [macro_f1(analysed(case, given, model, s), truth) for s in SEEDS]
        )
        few = [macro_f1(analysed(case, five_a_role(truth, s), model, s), truth) for s in SEEDS]
        report(name, "5 labels a role", model, few)
    lawful = truth["account"][truth["role"] == "uninvolved"]
    members = truth[~truth["account"].isin(lawful)]
    for measure, labels in (
        ("members labelled", lambda seed: members[members["account"].isin(given["account"])]),
        ("5 members a role", lambda seed: five_a_role(members, seed)),
    ):
        runs = [analysed(case, labels(seed), seed=seed) for seed in SEEDS]
        report(name, f"{measure}: lawful accused", "auto", [accused(r[r.index.isin(lawful)]) for r in runs])
        report(name, f"{measure}: members named", "auto", [accused(r[~r.index.isin(lawful)]) for r in runs])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["public", "leads", "simulated"])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the public cases running")
    parser.add_argument("--model", action="append", help="on the public sets, only this one")
    options = parser.parse_args()
    logging.getLogger("upline").setLevel(logging.ERROR)
    register()
    if options.part == "simulated":
        for name in options.names or HELD_OUT:
            ring = simulate(HELD_OUT[name])
            with loaded(ring.transfers.to_pandas(), timezone=ring.timezone) as case:
                simulated(name, case, ring)
        return
    data, *names = options.names
    for name in names or SETS:
        labels = pd.read_csv(Path(data, name, "labels.csv"), dtype={"account": str})
        with loaded(Path(data, name, "transfers.csv.gz"), options.keep and options.keep / name) as case:
            if options.part == "public":
                public(name, case, labels, options.model or ["auto", "portable", *PEERS])
            else:
                leads(name, case, labels)


if __name__ == "__main__":
    main()
