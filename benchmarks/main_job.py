"""The main job beside the textbook pipeline, each from a stopped, empty database.

python -m benchmarks.main_job TEXTBOOK.py DATA_FOLDER [SET...]

The textbook gets the same Neo4j, Java and memory as Upline. Every account of a simulated set is labelled.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.measuring import cost_of, upline
from upline import Case
from upline.servers.neo4j import LocalNeo4j
from upline.simulation import Scenario, preset, simulate

SIMULATED = {
    "tiny": Scenario("credit", 11, 100, 2_000, days=60),
    "ring": preset("benchmark"),
    "sparse": Scenario("pyramid", 12, 100_000, 500_000, days=365, bystanders=0.5),
    "hub": Scenario("deposit", 13, 20_000, 1_000_000, days=365),
    "tenfold": replace(preset("benchmark"), accounts=47_000, transfers=39_000_000),
}
PUBLIC = "eth-ponzi-roles", "amlsim-20k", "eth-fraud-4class"
BARE_SCRIPT = """import sys, os, neo4j
with neo4j.GraphDatabase.driver(sys.argv[1], auth=("neo4j", os.environ["NEO4J_PASSWORD"])) as driver:
    for record in driver.execute_query(sys.argv[2], database_="neo4j").records:
        print(*record)"""
LEADS = """MATCH (a:Account) WHERE a.predicted_role IS NOT NULL
RETURN a.id, a.predicted_role, a.role_score ORDER BY a.role_score DESC LIMIT 50"""


def files_of(name, data, folder):
    if name in PUBLIC:
        return data / name / "transfers.csv.gz", data / name / "labels.csv"
    ring, transfers, labels = simulate(SIMULATED[name]), folder / "transfers.csv", folder / "labels.csv"
    ring.write_transfers(transfers)
    ring.main_roles.write_csv(labels)
    if name == "hub":  # half of all transfers go to one account
        rows = pl.read_csv(transfers, infer_schema=False)
        to_hub = pl.Series(np.random.default_rng(0).random(len(rows)) < 0.5)
        rows.with_columns(
            target=pl.when(to_hub).then(pl.col("target").first()).otherwise("target")
        ).write_csv(transfers)
    return transfers, labels


def textbook_seconds(script, transfers, labels, folder):
    server, started = LocalNeo4j(folder / "textbook"), time.perf_counter()
    server.start()
    try:
        cost_of([sys.executable, script, server.uri, transfers, labels], signed_in(server.password))
        return time.perf_counter() - started
    finally:
        server.stop()


def signed_in(password):
    return os.environ | {"NEO4J_PASSWORD": password}


def upline_figures(transfers, labels, folder):
    main = cost_of(upline("run", folder / "case", transfers, "--labels", labels))
    case = Case(folder / "case")
    try:
        known = pl.read_csv(labels, infer_schema=False)
        case.label(
            known.head(10).with_columns(role=pl.lit(known["role"][-1])).to_pandas(), reason="benchmark"
        )
        again = cost_of(upline("analyse", case.path))
        figures = {"upline s": main.seconds, "GB": main.gigabytes, "again/main": again.seconds / main.seconds}
        return figures | reading_ratios(case)
    finally:
        case.stop()


def reading_ratios(case):
    status = case.status(show_password=True)
    commands = {
        "bare": [sys.executable, "-c", BARE_SCRIPT, status["uri"], LEADS],
        "query/bare": upline("query", case.path, LEADS),
        "suspects/bare": upline("suspects", case.path),
    }
    rounds = [
        {n: cost_of(c, signed_in(status["password"])).seconds for n, c in commands.items()} for _ in range(5)
    ]
    medians = {name: statistics.median(seconds[name] for seconds in rounds) for name in commands}
    bare = medians.pop("bare")
    return {name: seconds / bare for name, seconds in medians.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("textbook", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*", default=["tiny", *PUBLIC, "sparse", "hub", "ring", "tenfold"])
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder
    ):  # so that nothing timed is a download or a first compilation
        cost_of(upline("demo", Path(folder, "demo")))
        Case(Path(folder, "demo")).stop()
    for name in options.sets:
        with tempfile.TemporaryDirectory() as folder:
            files = files_of(name, options.data, Path(folder))
            figures = upline_figures(*files, Path(folder))
            if name != "tenfold":
                figures["textbook s"] = textbook_seconds(options.textbook, *files, Path(folder))
                figures["times as fast"] = figures["textbook s"] / figures["upline s"]
        print(f"{name}:", ", ".join(f"{figure} {value:.2f}" for figure, value in figures.items()), flush=True)


if __name__ == "__main__":
    main()
