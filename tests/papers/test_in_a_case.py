"""One small simulated pyramid in Neo4j serves all of these."""

from xml.etree import ElementTree

import networkx as nx
import numpy as np
import polars as pl
import pytest
from scipy.stats import ttest_rel

from upline.graph import payments
from upline.jobs import experiments, walks
from upline.jobs.pieces import View
from upline.jobs.settled import settled
from upline.ml.experiments.trials import Trial, end_of
from upline.ml.walks.vectors import all_walks
from upline.simulation import Scenario, simulate

PYRAMID = simulate(Scenario("pyramid", 5, 150, 1500, days=60, bystanders=0.6, labelled=1, members_only=True))
NEW = PYRAMID.labels["account"].cast(pl.String).sort().gather_every(15).to_list()
IS_LATE = pl.any_horizontal(pl.col("source", "target").cast(pl.String).is_in(NEW))
ROLES = "MATCH (a:Account) RETURN a.id AS id, a.likeliest_role AS role, a.vector AS vector ORDER BY id"


@pytest.fixture(scope="module")
def case(new_case):
    case = new_case()
    case.load(PYRAMID.transfers.filter(~IS_LATE).to_pandas())
    case.label(PYRAMID.labels.sample(fraction=0.8, seed=0).to_pandas())
    return case


def view_of(case):
    return View(case._workspace.graph, settled(case._workspace))


def test_batches_pulled_from_neo4j_give_the_walks_of_the_whole_ledger(case, monkeypatch):
    monkeypatch.setattr(walks, "WALKS_A_BATCH", 700)
    monkeypatch.setattr(payments, "PAGE", 50)
    view = view_of(case)
    batches, workers = walks.batches(view), [view_of(case), view_of(case)]
    found = [walks.walk_batch(workers[n % 2], *batch, seed=4)["walks"] for n, batch in enumerate(batches)]

    assert len(batches) > 3
    np.testing.assert_array_equal(np.concatenate(found), all_walks(view.case.ledger, 4))


def test_similar_ranks_by_the_vectors_on_the_accounts(case, upline):
    account = view_of(case).case.accounts.ids[3]
    found = upline("similar", case.path, account, "--limit", 5, "--format", "json").rows

    stored = {row["id"]: np.array(row["vector"]) for row in case._workspace.graph.read(ROLES)}
    cosines = {other: vector @ stored[account] for other, vector in stored.items() if other != account}
    assert [row["account"] for row in found] == sorted(cosines, key=cosines.get, reverse=True)[:5]
    assert found[0]["similarity"] == pytest.approx(max(cosines.values()), abs=1e-3)
    assert "no account" in upline("similar", case.path, "nobody").err


def test_the_early_network_is_that_of_the_early_transfers(case):
    view = view_of(case)
    whole, measured = view.case.ledger, experiments._first_part(view, 3).centralities
    early, size = whole.take(whole.time <= end_of(whole, 3)), len(whole.accounts)
    cents = np.zeros((size, size), np.int64)
    np.add.at(cents, (early.source, early.target), np.round(early.amount * 100).astype(np.int64))
    net = (cents - cents.T).clip(min=0)

    assert 0 < len(early) < len(whole)
    np.testing.assert_allclose(measured["out_degree"], net.sum(axis=1) / 100)
    betweenness = nx.betweenness_centrality(nx.DiGraph(net))
    np.testing.assert_allclose(measured["betweenness"], list(betweenness.values()), atol=1e-9)


def test_an_experiment_states_its_cost_resumes_and_writes_tables_and_plots(
    case, upline, tmp_path, monkeypatch
):
    first = case.experiment("methods", splits=1)["scores"].set_index("method")["micro_f1"]
    ran, run = [], Trial.run
    monkeypatch.setattr(Trial, "run", lambda trial, *rest: ran.append(trial.fold) or run(trial, *rest))
    outcome = upline(
        "experiment", case.path, "methods", "--splits", 2, "--output", tmp_path, "--format", "json"
    )

    assert outcome.err.startswith("8 trials, of which 4 are done")
    assert ran == [1] * 4
    assert [row["method"] for row in outcome.rows] == ["iforest", "mhd-cnn", "trhd-cnn", "auto"]
    for plot in "scores", "confusion", "roc", "losses":
        assert "trhd-cnn" in "".join(ElementTree.parse(tmp_path / f"methods-{plot}.svg").getroot().itertext())
    assert_t_test_pairs_the_splits(case, first, tmp_path)


def assert_t_test_pairs_the_splits(case, first, folder):
    def right(roles):
        return np.array([sum(row[f"predicted_{row['role']}"] for row in rows) for rows in roles])

    both, one = (
        pl.read_csv(folder / "methods-roles.csv"),
        pl.from_pandas(case.experiment("methods", splits=1)["roles"]),
    )
    accuracies = []
    for method in "trhd-cnn", "iforest":
        rows = [table.filter(method=method) for table in (one, both)]
        hits, sizes = (
            right(each.to_dicts() for each in rows),
            np.array([each["accounts"].sum() for each in rows]),
        )
        accuracies.append(np.diff(hits, prepend=0) / np.diff(sizes, prepend=0))
        assert accuracies[-1][0] == pytest.approx(first[method])
    test = pl.read_csv(folder / "methods-t-test.csv").filter(against="iforest", measure="micro_f1")
    assert test["p"][0] == pytest.approx(ttest_rel(*accuracies).pvalue, rel=0.01)


@pytest.mark.parametrize(("name", "rows"), [("features", 4), ("time-covered", 16), ("extra-layer", 2)])
def test_other_experiments_score_every_variant(case, name, rows, tmp_path):
    scores = case.experiment(name, splits=1, output=tmp_path)["scores"]

    assert len(scores) == rows
    assert scores["macro_f1"].between(0.2, 1).all()
    assert (tmp_path / f"{name}-scores.svg").exists()


def test_an_unknown_experiment_is_refused_with_the_choices(case, upline):
    outcome = upline("experiment", case.path, "everything")

    assert outcome.status == 1
    assert "time-covered" in outcome.err


def test_new_accounts_are_scored_and_the_others_keep_their_roles(case, upline):
    case.analyse("naive-bayes")
    assert "keeps no network" in upline("score-new", case.path).err
    run, graph = case.analyse("trhd-cnn"), case._workspace.graph
    assert "No account is new" in upline("score-new", case.path).err
    before = graph.read(ROLES)
    case.load(PYRAMID.transfers.filter(IS_LATE).to_pandas())

    scored = upline("score-new", case.path, "--format", "json").rows
    after = {row["id"]: row for row in graph.read(ROLES)}
    assert {row["account"] for row in scored} == set(after) - {row["id"] for row in before} >= set(NEW)
    assert all(after[row["account"]]["role"] == row["likeliest_role"] in run["roles"] for row in scored)
    assert len(case.similar(NEW[0])) == 20
    assert [row for row in graph.read(ROLES) if row in before] == before
    assert (case.current_run()["id"], case.current_run()["stale"]) == (run["id"], True)
