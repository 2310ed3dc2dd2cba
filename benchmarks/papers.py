"""DirectedWalk and TRHD-CNN on the simulated pyramid, beside their plain versions.

python -m benchmarks.papers walks | epoch | run | newcomers

`walks` and `epoch` compare processor time on one thread. `run` times whole commands.
"""

import argparse
import random
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
import torch
from sklearn.metrics import precision_recall_fscore_support

from benchmarks import plain_networks
from benchmarks.measuring import cost_of, upline
from benchmarks.plain_walks import PlainWalks
from upline import Case
from upline.graph.ledger_reads import read_ledger
from upline.jobs import walks as walk_jobs
from upline.jobs.pieces import View
from upline.jobs.settled import settled
from upline.ledger.arrays import Ledger
from upline.ml.cnn import training
from upline.ml.cnn.matrices import LATEST, typical_amount
from upline.ml.cnn.models import TrhdCnn
from upline.ml.cnn.newcomers import Newcomers
from upline.ml.inputs import CaseGraph, Labels
from upline.ml.walks.directed import END, directed_walks
from upline.ml.walks.payments import Payments, WalkRule
from upline.simulation import preset, simulate

DENSE_SAMPLE = 8


def timed(work, clock=time.process_time):
    started = clock()
    result = work()
    return clock() - started, result


def in_memory(pyramid, transfers):
    ledger = Ledger.from_frame(transfers, pyramid.timezone)
    return CaseGraph(ledger.accounts, lambda: ledger, dict), Labels.from_frame(
        pyramid.labels, ledger.accounts
    )


def involving(accounts):
    return pl.col("source").cast(pl.String).is_in(accounts) | pl.col("target").cast(pl.String).is_in(accounts)


def member_figures(truth, predicted):
    found = precision_recall_fscore_support(truth, predicted, average="binary")
    return "precision {:.3f}, recall {:.3f}, F1 {:.3f}".format(*found)


def walks(pyramid):
    ledger = Ledger.from_frame(pyramid.transfers, pyramid.timezone)
    starts = np.arange(len(ledger.accounts))

    def fast(rule):
        return directed_walks(Payments.of(ledger), starts, rule, 0)

    def plain(rule):
        walker, chance = PlainWalks(ledger, rule), random.Random(0)
        return [walk for start in starts.tolist() for walk in walker.within_budget(start, chance)]

    fast(WalkRule())  # compiles
    for rule in WalkRule(), WalkRule(length=6):
        (ours, found), (theirs, expected) = timed(lambda r=rule: fast(r)), timed(lambda r=rule: plain(r))
        assert len(found) == len(expected)
        steps = (found[:, 1:] != END).sum()
        print(f"l = {rule.length}, {steps:,} steps: {ours:.3f} s, plain {theirs:.1f} s, x{theirs / ours:.0f}")


def epoch(pyramid):
    case, labels = in_memory(pyramid, pyramid.transfers)
    labels, model = labels.take(np.arange(len(labels)) % 5 > 0), TrhdCnn()
    model.unit = typical_amount(case.ledger)
    matrices = model.matrices(case).take(labels.accounts)
    with training.repeatable(0):
        network = model.build(2)
        run = training.Training(network, matrices, labels.first, model.schedule, 0)
        ours = min(timed(run.epoch)[0] for _ in range(3))
        inputs = plain_networks.dense(matrices.take(run.learning[:DENSE_SAMPLE]), LATEST)

        def dense():
            # One matrix at a time is the dense network's quickest: a batch overflows the cache.
            for one in zip(*(part.split(1) for part in inputs), strict=True):
                plain_networks.two_routes(network, *one).sum().backward()

        each = min(timed(dense)[0] for _ in range(3)) / DENSE_SAMPLE
    theirs = each * len(run.learning)
    print(f"{len(run.learning):,} matrices in batches of up to {model.schedule.batch:,}: {ours:.2f} s")
    print(f"dense: {each * 1000:.0f} ms a matrix, {theirs:.0f} s, {theirs / ours:.0f} times")


def newcomers(pyramid):
    """What scoring without retraining loses, on enough new accounts to tell."""
    new = pyramid.labels["account"].cast(pl.String).sample(1000, seed=0).to_list()
    before, known = in_memory(pyramid, pyramid.transfers.filter(~involving(new)))
    after, labels = in_memory(pyramid, pyramid.transfers)
    model = TrhdCnn().fit(before, known)
    found = Newcomers.since(model.learned(), after.ledger, 0)
    is_new, member = np.isin(labels.accounts, found.accounts), labels.roles.index("member")
    retrained = TrhdCnn().fit(after, labels.take(~is_new)).predict(after, found.accounts)
    truth = labels.first[is_new] == member
    print(f"{len(truth):,} new accounts, {truth.sum()} of them members")
    for name, prediction in ("scored as new", model.score(found.matrices)), ("retrained", retrained):
        print(f"{name}: {member_figures(truth, prediction.likeliest == member)}")


def run(pyramid):
    """Four labels in five are given. 100 accounts arrive after the analysis."""
    shuffled = pyramid.labels.sample(fraction=1, shuffle=True, seed=0)
    hidden, new = shuffled.head(len(shuffled) // 5), shuffled["account"].cast(pl.String).head(100).to_list()
    with tempfile.TemporaryDirectory() as folder:
        case = Case.create(Path(folder, "case"), timezone=pyramid.timezone)
        try:
            case.load(pyramid.transfers.filter(~involving(new)).to_pandas())
            case.label(shuffled.tail(-len(hidden)).to_pandas())
            case.stop()  # so that the database is a child of the command, whose memory is counted
            full = cost_of(upline("analyse", case.path, "--model", "trhd-cnn"))
            case.load(pyramid.transfers.filter(involving(new)).to_pandas())
            later = cost_of(upline("score-new", case.path))
            print(f"analyse: {full.seconds:.0f} s, {full.gigabytes:.1f} GB")
            print(f"score-new: {later.seconds:.1f} s, {later.seconds / full.seconds:.3f} of that")
            named = case.suspects("member")["account"].tolist()
            print(member_figures(hidden["role"] == "member", hidden["account"].cast(pl.String).is_in(named)))
            pulls(case)
        finally:
            case.stop()


def pulls(case):
    view = View(case._workspace.graph, settled(case._workspace))
    batches, held = walk_jobs.batches(view), walk_jobs.neighbourhoods(view)
    pulled, _ = timed(
        lambda: [held.around(np.arange(*each), WalkRule()) for each in batches], time.perf_counter
    )
    read, _ = timed(
        lambda: read_ledger(view.graph, view.case.accounts, view.state.settings), time.perf_counter
    )
    print(f"{len(batches)} neighbourhoods: {pulled:.2f} s, {pulled / read:.2f} of one read of the transfers")


def main():
    parts = {part.__name__: part for part in (walks, epoch, run, newcomers)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    chosen, pyramid = parser.parse_args().parts, simulate(preset("pyramid"))
    torch.set_num_threads(1)
    for name in chosen:
        parts[name](pyramid)


if __name__ == "__main__":
    main()
