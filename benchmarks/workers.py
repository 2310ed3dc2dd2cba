"""What queueing costs, and what a second worker gains, on the simulated benchmark ring.

python -m benchmarks.workers FOLDER [load] [analysis] [evaluation] [stages] [--model M] [--repeats N]

`load` makes the case in FOLDER, with every account labelled. The others time jobs on it.
"""

import argparse
import statistics
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.measuring import cost_of, upline
from benchmarks.pool import Worker, listening, roles
from upline import Case, settings
from upline.progress import watched_by
from upline.simulation import preset, simulate

FOLDS = 10


def load(case, folder, model, repeats):
    ring = simulate(preset("benchmark"))
    ring.write_transfers(folder / "transfers.csv")
    case.run(folder / "transfers.csv", labels=ring.main_roles.to_pandas(), model=model)


def forget(case):
    """As after a load: nothing that was kept, in Neo4j or in a worker, counts any more."""
    case._workspace.graph.write("MATCH (c:UplineCase) SET c.revision = c.revision + 1")


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def analysis(case, folder, model, repeats):
    def by_commands():
        job = cost_of(upline("analyse", case.path, "--model", model, "--queue")).output.strip()
        cost_of(upline("jobs", case.path, "--wait", job))

    ways = {
        "commands, queued": by_commands,
        "commands, in-process": lambda: cost_of(upline("analyse", case.path, "--model", model)),
        "Python, queued": lambda: case.wait(case.submit("analyse", model=model)),
        "Python, in-process": lambda: case.analyse(model),
    }
    forget(case)
    case.analyse(model)  # warms Neo4j and this process, but not the worker
    expected, taken = roles(case), {way: [] for way in ways}
    with ExitStack() as running:
        running.callback(Worker.on_folder(folder / "worker", case, settings.cores()).kill)
        listening(case, 1)
        for way, work in list(ways.items()) * repeats:
            forget(case)
            taken[way].append(seconds(work))
            assert roles(case) == expected
    for way, times in taken.items():
        print(f"{way}: {', '.join(f'{each:.1f}' for each in times)} s")
    for by in "commands", "Python":
        ratio = statistics.median(taken[f"{by}, queued"]) / statistics.median(taken[f"{by}, in-process"])
        print(f"{by}: queued / in-process = {ratio:.2f}")


def evaluation(case, folder, model, repeats):
    figures, taken = [], {}

    def evaluate(folds=FOLDS):
        return case.wait(case.submit("evaluate", models=model, folds=folds))

    with ExitStack() as running:
        for count in 1, 2:
            running.callback(Worker.on_folder(folder / f"worker{count}", case).kill)
            listening(case, count)
            evaluate(folds=2)  # a worker imports its libraries once
            for features in ["new", "kept"] * repeats:
                if features == "new":
                    forget(case)
                taken.setdefault((features, count), []).append(seconds(lambda: figures.append(evaluate())))
    assert all(each == figures[0] for each in figures)
    for features in "new", "kept":
        one, two = (statistics.median(taken[features, count]) for count in (1, 2))
        print(f"features {features}: one worker {one:.1f} s, two {two:.1f} s, {one / two:.2f} times as fast")


def stages(case, folder, model, repeats):
    """In this process. A stage's time includes those within it, and some run side by side."""
    spent = Counter()

    @contextmanager
    def timed(name, total):
        started = time.perf_counter()
        yield lambda done: None
        spent[name] += time.perf_counter() - started

    forget(case)
    with watched_by(timed):
        spent["all"] = seconds(lambda: case.analyse(model))
    print(*(f"{name}: {total:.1f} s" for name, total in spent.items()), sep="\n")


def main():
    parts = {part.__name__: part for part in (load, analysis, evaluation, stages)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--model", default="auto")
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    case = Case.create(given.folder / "case")
    try:
        for part in given.parts:
            parts[part](case, given.folder.resolve(), given.model, given.repeats)
    finally:
        case.stop()


if __name__ == "__main__":
    main()
