"""Kills workers, Redis and Neo4j at random moments, while jobs run and a reader looks on.

python -m benchmarks.faults [--kills 50] [--seed 0] [--lease 6]

Afterwards every job must have ended as a clean run does, or as a failure with its reason, and the
case must hold exactly what an undisturbed one holds.
"""

import argparse
import os
import random
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

import polars as pl
import psutil

from benchmarks.pool import Worker, evidence, leftovers, listening, roles, until
from upline import Case
from upline.errors import CaseError, ServerError
from upline.graph.job_records import ENDED
from upline.jobs.settled import reading
from upline.simulation import Scenario, simulate
from upline.workers.broker import private_redis

RING = Scenario("deposit", 2, accounts=300, transfers=45_000, days=40, labelled=0.5)
FILES = 30
MODEL = "naive-bayes"  # quick, so that more of the kills fall on reading and writing
VICTIMS = {"worker": 3, "pool process": 3, "Redis": 3, "Neo4j": 2}
WHOLE = """MATCH (c:UplineCase) RETURN COUNT { ()-[:TRANSFER]->() } AS transfers,
COLLECT { MATCH (f:File) RETURN f.used } AS files,
COLLECT { MATCH ()-[p:PAID]->() RETURN p.transfers } AS pairs,
COLLECT { MATCH (a:Account) WHERE a.run_id IS NOT NULL RETURN DISTINCT a.run_id } AS runs,
c.run_id AS current"""


class Reader(threading.Thread):
    def __init__(self, path):
        super().__init__(daemon=True)
        self.case, self.done, self.looks, self.mixtures = Case(path), threading.Event(), 0, []

    def run(self):
        while not self.done.wait(0.5):
            with suppress(ServerError, CaseError):
                (seen,) = reading(self.case._workspace, lambda graph, _: graph.read(WHOLE))
                counts = {seen["transfers"], sum(seen["files"]), sum(seen["pairs"])}
                self.looks += 1
                if len(counts) > 1 or seen["runs"] != [seen["current"]]:
                    self.mixtures.append((counts, seen["runs"], seen["current"]))


def patiently(work):
    """As a person would: again, if a server was down."""
    for _ in range(20):
        with suppress(ServerError):
            return work()
        time.sleep(0.5)
    return work()


def write_ring(folder):
    """The files, and the labels in as many lots."""
    ring = simulate(RING)
    ring.write_transfers(folder / "all.csv")
    rows = pl.read_csv(folder / "all.csv", infer_schema=False)
    files = [folder / f"part{number}.csv" for number in range(FILES)]
    for number, path in enumerate(files):
        rows.gather_every(FILES, number).write_csv(path)
    first, rest = ring.labels.head(60), ring.labels.slice(60)
    return files, [lot.to_pandas() for lot in (first, *(rest.gather_every(FILES, n) for n in range(FILES)))]


def kill_one(case, workers, chance):
    """What was killed, or None if that was down already."""
    (kind,), worker = chance.choices(list(VICTIMS), list(VICTIMS.values())), chance.choice(workers)
    if kind == "worker":
        worker.kill()
        worker.start()
        return kind
    server = case._workspace.server if kind == "Neo4j" else private_redis(case._workspace.folder)
    process = next(iter(worker.pool()), None) if kind == "pool process" else server.running()
    with suppress(psutil.NoSuchProcess):
        return process and (process.kill() or kind)


def keep_busy(case, files, lots, chance):
    """Tops the queue up, and returns the states of all jobs."""
    time.sleep(0.3)
    states = patiently(case.jobs)["state"]
    for _ in range(3 - (~states.isin(ENDED)).sum()):
        (task,) = chance.choices(["load", "analyse", "evaluate", "net_flow"], [4 * bool(files), 4, 2, 1])
        given = {"analyse": {"model": MODEL, "seed": chance.randrange(9)}, "evaluate": {"models": MODEL}}
        arguments = {"paths": files.pop()} if task == "load" else given.get(task, {})
        patiently(lambda: case.submit(task, **arguments))  # noqa: B023
        if task == "load":
            lot = lots.pop()
            patiently(lambda: case.label(lot))  # noqa: B023
    return states


def disturb(case, workers, files, lots, kills, chance):
    def count(state):
        return (keep_busy(case, files, lots, chance) == state).sum()

    killed = Counter()
    while killed.total() < kills:
        # Most kills wait for a job to get through, or all would be given up. The rest hit a recovery.
        wanted = count("succeeded") + (chance.random() < 0.7)
        until(lambda: count("succeeded") >= wanted and count("running"), seconds=900)  # noqa: B023
        time.sleep(chance.uniform(0, 1))
        if kind := kill_one(case, workers, chance):
            killed[kind] += 1
            print(f"{killed.total()}: {kind}", flush=True)
    until(lambda: patiently(case.jobs)["state"].isin(ENDED).all(), seconds=900)
    return killed


def check(case, clean, files, lots):
    jobs = case.jobs()
    failed = jobs[jobs["state"] != "succeeded"]
    print(f"{len(jobs)} jobs: {len(failed)} failed, {(jobs['attempts'] > 1).sum()} were taken up again")
    for error, count in failed["error"].str.split(".").str[0].value_counts(dropna=False).items():
        print(f"  {count} x {error}")
    assert failed["error"].str.startswith(("Given up after", "The transfers changed", "The case kept")).all()
    held = set(case.files()["name"])
    for job in jobs[(jobs["task"] == "load") & (jobs["state"] == "succeeded")].itertuples():
        assert Path(job.arguments["paths"][0]).name in held

    clean.load(*(path for path in files if path.name in held))
    for lot in lots:
        clean.label(lot)
    assert evidence(case) == evidence(clean), "a transfer, net flow or label was lost or doubled"
    case.wait(case.submit("analyse", model=MODEL))
    clean.analyse(MODEL)
    assert roles(case) == roles(clean)
    assert case.wait(case.submit("evaluate", models=MODEL)) == clean.evaluate(MODEL).to_dict("records")
    assert leftovers(case) == []
    print(f"{len(held)} files and {len(lots)} lots of labels: evidence, roles and figures are a clean run's")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--lease", default="6", help="seconds")
    given = parser.parse_args()
    os.environ["UPLINE_LEASE_SECONDS"] = given.lease
    with ExitStack() as running:
        folder = Path(running.enter_context(tempfile.TemporaryDirectory()))
        files, lots = write_ring(folder)
        case, clean = Case.create(folder / "case"), Case.create(folder / "clean")
        running.callback(case.stop)
        running.callback(clean.stop)
        case.run(files[0], labels=lots[0], model=MODEL)
        workers = [Worker.on_folder(folder / f"worker{number}", case) for number in range(2)]
        for worker in workers:
            running.callback(worker.kill)
        listening(case, 2)
        reader, lots_left = Reader(case.path), lots[1:]
        reader.start()
        running.callback(reader.done.set)
        print(dict(disturb(case, workers, files[1:], lots_left, given.kills, random.Random(given.seed))))
        assert reader.is_alive()
        assert not reader.mixtures, reader.mixtures
        print(f"{reader.looks} readings, each of whole loads and one whole run")
        reader.done.set()
        check(case, clean, files, [lots[0], *lots[1 + len(lots_left) :]])


if __name__ == "__main__":
    main()
