"""Speed of queries and traces, accuracy of the inferred structure, and how hard the simulator is.

python -m benchmarks.investigation speed FOLDER     (builds the benchmark ring there, or reuses it)
python -m benchmarks.investigation accuracy FOLDER [held-out-N]...
"""

import argparse
import json
import logging
import shutil
import statistics
import time
from pathlib import Path

import polars as pl

from benchmarks.measuring import cost_of, upline
from upline import Case
from upline.graph.ledger_reads import read_accounts, read_ledger
from upline.jobs.settled import reading
from upline.simulation import HELD_OUT, preset, simulate

RINGS = {name: scenario for name, scenario in HELD_OUT.items() if scenario.kind != "none"}


def seconds(work, repeats=3, before=lambda: None):
    times = []
    for _ in range(repeats):
        before()
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def subjects(truth):
    """The median account, the two largest hubs, and the busiest gambler who played throughout."""
    ends = pl.concat(truth.transfers.select("timestamp", account=end) for end in ("source", "target"))
    lives = ends.group_by("account").agg(pl.len()).sort("len", "account")
    ring = truth.main_roles.filter(pl.col("role").is_in(["mule", "agent"]))["account"]
    bets = truth.transfers.filter(pl.col("target").is_in(ring.implode())).group_by(account="source")
    bets = bets.agg(pl.len(), days=(pl.col("timestamp").max() - pl.col("timestamp").min()).dt.total_days())
    players = bets.join(truth.main_roles.filter(role="gambler"), on="account")
    gambler = players.filter(pl.col("days") > truth.scenario.days - 7).sort("len", "account")["account"][-1]
    counts = lives["len"]
    print(f"The typical account has {counts[len(lives) // 2]:,} transfers, and the hub {counts[-1]:,}.")
    return lives["account"][len(lives) // 2], lives["account"][-1], lives["account"][-2], gambler


def speed(folder):
    print(f"Simulating takes {seconds(lambda: simulate(preset('benchmark')).transfers, 1):.1f} s.")
    truth = simulate(preset("benchmark"))
    typical, hub, second_hub, gambler = subjects(truth)
    case = Case.create(folder / "case", timezone=truth.timezone)
    try:
        if not (folder / "labels.csv").exists():
            case.load(truth.write(folder))
        case.label(truth.roles.to_pandas())
        time_traces(case, gambler)
        case._workspace.graph.write("MATCH (c:UplineCase) REMOVE c.structure")
        print(f"structure, first call: {seconds(case.structure, 1):.2f} s")
        print(f"charges, after that: {seconds(lambda: case.charges(hub)):.2f} s")
        for name, query in case.catalogue().items():
            if {"account", "text"} & {parameter.name for parameter in query.parameters}:
                times = [
                    time_query(case, query, account, second_hub, n)
                    for account, n in ((typical, 1), (typical, 3), (hub, 3))
                ]
                print(
                    "{:22} first {:5.2f} s   typical {:5.2f} s   hub {:5.2f} s".format(name, *times),
                    flush=True,
                )
    finally:
        case.stop()


def time_query(case, query, account, other, repeats):
    wanted = {p.name for p in query.parameters if p.required or p.name == "account"}
    given = {name: other if name == "other" else account for name in wanted}
    return seconds(lambda: case.query(query.name, given), repeats)


def time_traces(case, gambler):
    def read():
        reading(case._workspace, lambda graph, seen: read_ledger(graph, read_accounts(graph), seen.settings))

    def forget():
        shutil.rmtree(case.path / "cache/ledger", ignore_errors=True)

    def command():
        cost_of(upline("trace", case.path, gambler, "--format", "csv"))

    print(f"The trace reaches {len(case.trace(gambler)):,} accounts.")
    baseline = seconds(read)
    times = {
        "one read of all transfers": baseline,
        "Case.trace, first": seconds(lambda: case.trace(gambler), 1, forget),
        "upline trace, first": seconds(command, 1, forget),
        "Case.trace, warm": seconds(lambda: case.trace(gambler)),
        "upline trace, warm": seconds(command),
        "Case.trace, all four methods, warm": seconds(lambda: case.trace(gambler, "all"), 1),
    }
    for name, taken in times.items():
        print(f"{name:36} {taken:5.2f} s  {taken / baseline:.2f} reads", flush=True)


def accuracy(folder, *names):
    """The held-out rings in turn, in one database. They are loaded as lists, so no holder is identified."""
    case, scores = Case.create(folder / "case", timezone="UTC"), []
    try:
        for name in names or RINGS:
            truth = simulate(RINGS[name])
            case.load(truth.write(folder / name))
            scores.append(ring_scores(case, truth))
            print(name, truth.scenario.kind, json.dumps(scores[-1]), flush=True)
            case.unload("transfers.csv")
    finally:
        case.stop()
    for measure in scores[0]:
        print(f"{measure:36} {statistics.mean(row[measure] for row in scores):.3f}")


def ring_scores(case, truth):
    case.label(truth.main_roles.to_pandas(), replace=True)
    scores = {"forest macro-F1": case.evaluate("forest")["macro_f1"].iloc[0]}
    scores |= {f"true roles: {name}": score for name, score in structure_scores(case, truth).items()}
    case.label(truth.labels.to_pandas(), replace=True)
    case.analyse()
    return scores | {f"predicted: {name}": score for name, score in structure_scores(case, truth).items()}


def structure_scores(case, truth):
    """A link is right if it names any account of the true upline's holder."""
    holder = dict(truth.tree.select("account", "holder").rows())
    both = pl.from_pandas(case.structure()).join(truth.tree, on="account", suffix="_true")
    linked = both.drop_nulls("upline").select(pl.col("upline", "upline_true").replace(holder))
    right = linked["upline"].eq_missing(linked["upline_true"]).sum()
    placed = both.drop_nulls(["ring", "ring_true"])
    together = placed.group_by("ring", "ring_true").len()
    return {
        "links right": right / len(linked),
        "links found": right / truth.tree["upline"].count(),
        "ring purity": together.group_by("ring").max()["len"].sum() / len(placed),
        "ring wholeness": together.group_by("ring_true").max()["len"].sum() / len(placed),
    }


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, accuracy)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("folder", type=Path, help="for the cases that it builds")
    parser.add_argument("names", nargs="*", help="accuracy: only these rings")
    arguments = parser.parse_args()
    logging.getLogger("upline").setLevel(logging.ERROR)
    parts[arguments.part](arguments.folder, *arguments.names)
