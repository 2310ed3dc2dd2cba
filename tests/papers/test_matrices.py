from datetime import UTC, datetime, timedelta

import networkx as nx
import numpy as np
import polars as pl
import pytest

from upline.ledger.arrays import Ledger
from upline.ml.cnn import nearest
from upline.ml.cnn.matrices import Rows
from upline.ml.cnn.nearest import NOBODY, nearest_accounts
from upline.ml.walks.vectors import all_walks, directions, learn_vectors


def ledger_of(pairs, amounts=None):
    rows = [
        (
            f"{a:05}",
            f"{b:05}",
            amounts[i] if amounts else 1.0,
            datetime(2024, 1, 1, tzinfo=UTC) + timedelta(0, i),
        )
        for i, (a, b) in enumerate(pairs)
    ]
    return Ledger.from_frame(pl.DataFrame(rows, ["source", "target", "amount", "timestamp"], orient="row"))


def searched(graph, vectors, sample):
    """For each sampled account: what the search finds, and all accounts within three hops, nearest first."""
    found = nearest_accounts(ledger_of(graph.edges), vectors, sample, 20)
    for account, row in zip(sample.tolist(), found, strict=True):
        within = np.array(list(nx.single_source_shortest_path_length(graph, account, 3))[1:])
        distances = np.linalg.norm(vectors[within] - vectors[account], axis=1)
        yield row[row != NOBODY].tolist(), within[distances.argsort()].tolist()


@pytest.mark.parametrize("graph", [nx.path_graph(30), nx.barabasi_albert_graph(400, 2, seed=0)])
def test_neighbours_are_the_nearest_within_three_hops(graph):
    vectors = np.random.default_rng(0).normal(size=(len(graph), 8)).astype(np.float32)

    for found, within in searched(graph, vectors, np.arange(30)):
        assert found == within[:20]


def test_past_hubs_the_search_finds_most_of_the_nearest_and_nothing_further_away(monkeypatch):
    monkeypatch.setattr(nearest, "COMPARED", 2500)
    graph = nx.disjoint_union(nx.star_graph(3000), nx.star_graph(3000))
    graph.add_edge(1, 3002)
    vectors = np.random.default_rng(0).normal(size=(len(graph), 4)).astype(np.float32)

    results = list(searched(graph, vectors, np.arange(0, 6000, 150)))
    assert all(len(set(found)) == 20 and set(found) <= set(within) for found, within in results)
    assert np.mean([len(set(found) & set(within[:20])) for found, within in results]) > 18


def test_a_row_holds_the_latest_amounts_signed_and_log_scaled():
    ledger = ledger_of([(0, 1), (1, 0), (0, 1), (2, 0)], amounts=[10.0, 20.0, 30.0, 70.0])
    rows = Rows.of(ledger, np.ones((3, 2), np.float32), unit=10, latest=3)

    assert rows.lengths(np.arange(4)).tolist() == [3, 3, 1, 0]
    np.testing.assert_allclose(rows.amounts[:3], [np.log(3), -np.log(4), np.log(8)], rtol=1e-6)
    assert not rows.vectors[3].any()


def test_vectors_tell_two_circles_apart_even_for_accounts_that_only_receive():
    random = np.random.default_rng(0)
    circle = random.integers(0, 2, 6000) * 100
    ledger = ledger_of(
        zip(circle + random.integers(0, 90, 6000), circle + random.integers(0, 100, 6000), strict=True)
    )
    vectors = directions(learn_vectors(ledger, all_walks(ledger, 0), 0))

    likeness = vectors @ vectors.T - 2 * np.eye(200)
    assert (likeness.argmax(axis=1) // 100 == np.arange(200) // 100).all()
