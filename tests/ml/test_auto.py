"""The default model on simulated rings that the shipped model never saw."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

from upline.jobs.pretrain import simulated_case, simulated_model
from upline.ledger.arrays import Ledger
from upline.ml import evaluation
from upline.ml.auto.model import Auto, Portable
from upline.ml.auto.recogniser import Recogniser
from upline.ml.checking import likely_wrong, most_instructive
from upline.ml.features.pairs import PAIRS
from upline.ml.features.table import table_of
from upline.ml.inputs import CaseGraph, Labels
from upline.ml.scoring import score_accounts
from upline.simulation import Scenario, development, preset, simulate


@pytest.fixture(scope="module")
def ring():
    return simulated_case(preset("demo"))


def names(labels):
    return np.array(labels.roles)[labels.first]


def renamed(labels):
    """Names that the shipped model doesn't know, so that it has no vote."""
    return replace(labels, roles=tuple(f"kind of {role}" for role in labels.roles))


def some_of_each(labels, count, roles=None):
    rng, wanted = np.random.default_rng(0), roles or labels.roles
    entries = [rng.permutation(np.flatnonzero(names(labels) == role))[:count] for role in wanted]
    return labels.take(np.sort(np.concatenate(entries))).of_present_roles()


def macro_f1(truth, prediction):
    guessed, true = np.array(prediction.roles)[prediction.likeliest[truth.accounts]], names(truth)
    return np.mean(
        [
            2 * np.sum((guessed == r) & (true == r)) / (np.sum(guessed == r) + np.sum(true == r))
            for r in set(true)
        ]
    )


def accused(prediction):
    return prediction.supported & (np.array(prediction.roles)[prediction.likeliest] != "uninvolved")


def test_finds_the_roles_with_no_labels(ring):
    case, truth = ring
    scored = score_accounts(Auto, case, truth.take(np.arange(0)), 0)
    assert scored.basis == "simulations"
    assert macro_f1(truth, scored.prediction) > 0.9


def test_accuses_almost_nobody_where_there_is_no_ring():
    case, truth = simulated_case(development(21, "none"))
    assert accused(score_accounts(Auto, case, truth.take(np.arange(0)), 0).prediction).mean() <= 0.01


def test_five_labels_a_role_under_other_names_are_enough(ring):
    case, truth = ring
    model = Auto().fit(case, renamed(some_of_each(truth, 5)))
    assert model.basis == "few labels"
    assert macro_f1(renamed(truth), model.predict(case, truth.accounts)) > 0.8


@pytest.mark.parametrize("count", [5, 150])
def test_labels_for_suspects_alone_leave_bystanders_alone(ring, count):
    case, truth = ring
    labels = renamed(some_of_each(truth, count, [role for role in truth.roles if role != "uninvolved"]))
    named, lawful = (
        Auto().fit(case, labels).predict(case, truth.accounts).supported,
        names(truth) == "uninvolved",
    )
    assert named[lawful].mean() <= 0.05
    assert named[~lawful].mean() >= 0.8


@pytest.mark.parametrize("count", [1, 3])
def test_labelling_a_few_agents_keeps_the_other_roles(ring, count):
    case, truth = ring
    prediction = score_accounts(Auto, case, some_of_each(truth, count, ["agent"]), 0).prediction
    given = np.where(prediction.supported, np.array(prediction.roles)[prediction.likeliest], "")
    for role in "organizer", "gambler":
        assert np.mean(given[names(truth) == role] == role) > 0.7
    assert accused(prediction)[names(truth) == "uninvolved"].mean() <= 0.05


def test_shuffled_labels_score_at_chance(ring):
    case, truth = ring
    order = np.random.default_rng(0).permutation(len(truth))
    shuffled = replace(truth, first=truth.first[order], holds=truth.holds[order])
    counts = [evaluation.tested(Auto(), case, shuffled, mask) for mask in evaluation.trials(shuffled, 0, 3)]
    assert evaluation.pooled(truth.roles, counts)["macro_f1"][0] < 1 / len(truth.roles) + 0.04


@pytest.mark.parametrize("count", [4, 150])
def test_one_seed_gives_one_result_on_any_number_of_threads(ring, count, monkeypatch):
    truth, results = ring[1], []
    for cores in "1", "3":
        monkeypatch.setenv("UPLINE_CORES", cores)
        case = CaseGraph(ring[0].accounts, ring[0].read_ledger, dict)
        results.append(score_accounts(Auto, case, some_of_each(truth, count), 7).prediction.scores)
    np.testing.assert_array_equal(*results)


def test_an_accounts_own_label_never_reaches_its_score(ring):
    case, truth = ring
    labels = some_of_each(truth, 150)
    labels = replace(labels, folds=np.arange(len(labels)) % 3)
    entry, wrong = np.flatnonzero(names(labels) == "gambler")[0], labels.roles.index("organizer")
    first, holds = labels.first.copy(), labels.holds.copy()
    first[entry], holds[entry] = wrong, np.arange(len(labels.roles)) == wrong
    changed = replace(labels, first=first, holds=holds)
    before, after = (score_accounts(Auto, case, one, 0).prediction.scores for one in (labels, changed))

    np.testing.assert_array_equal(before[labels.accounts[entry]], after[labels.accounts[entry]])
    assert (before != after).any()
    assert entry in likely_wrong(after[labels.accounts], holds)


def test_scores_are_calibrated_allow_two_roles_and_match_their_reasons():
    case, truth = simulated_case(Scenario("credit", 31, 2500, 70_000, 90, coverage=0.6))
    scored = score_accounts(Auto, case, renamed(truth), 0)
    scores, reasons = scored.prediction.scores, scored.reasons

    for low, high in (0.02, 0.3), (0.3, 0.7), (0.7, 0.98):
        band = (scores > low) & (scores <= high)
        assert truth.holds[band].mean() == pytest.approx(scores[band].mean(), abs=0.1)
    has_two = truth.holds.sum(axis=1) > 1
    given_two = (scores > 0.5).sum(axis=1) > 1
    assert given_two.sum() >= 5
    assert has_two[given_two].mean() > 10 * has_two.mean()
    total = reasons.baseline + reasons.moved.sum(axis=1) + reasons.rest.sum(axis=1)
    np.testing.assert_allclose(expit(total), scores[truth.accounts, scored.prediction.likeliest], atol=1e-5)


def test_the_counterparty_cited_is_the_one_that_set_the_feature(ring):
    case, truth = ring
    reasons, table = score_accounts(Auto, case, truth.take(np.arange(0)), 0).reasons, table_of(case)
    pair = {ends: row for row, ends in enumerate(zip(table.network.payer, table.network.payee, strict=True))}
    column = {
        f"receipts.{pool}.{one.name}": n for n, one in enumerate(PAIRS) for pool in ("highest", "lowest")
    }
    cited = [
        (table.pair_codes[pair[reasons.witnesses[account, slot, 0], account], column[name]], code)
        for (account, slot), code in np.ndenumerate(reasons.code)
        if code and (name := reasons.features[reasons.feature[account, slot]].name) in column
    ]
    assert len(cited) > 50
    assert all(of_witness == of_account for of_witness, of_account in cited)


def test_a_saved_model_scores_alike_and_carries_over_to_another_case(ring, tmp_path):
    case, truth = ring
    model = Portable().fit(case, renamed(truth))
    (tmp_path / "model").write_bytes(model.recogniser.to_bytes())
    read = Portable.read(tmp_path / "model")
    other, other_truth = simulated_case(development(6))

    for field in "scores", "supported":
        np.testing.assert_array_equal(
            *(getattr(one.predict(case, truth.accounts), field) for one in (model, read))
        )
    assert macro_f1(renamed(other_truth), read.predict(other, other_truth.accounts)) > 0.8


def test_the_shipped_model_can_be_rebuilt(ring, tmp_path):
    (tmp_path / "model").write_bytes(simulated_model(cases=4))
    table = table_of(ring[0])
    assert macro_f1(ring[1], Recogniser.read(tmp_path / "model").predict(table.codes, table.activity)) > 0.6


def test_accounts_to_check_lean_to_close_calls_and_more_so_as_labels_grow():
    scores = np.repeat([[0.999, 0.001], [0.5, 0.45]], [3000, 1000], axis=0)
    few, many = ((most_instructive(scores, labels, 0)[:200] >= 3000).mean() for labels in (15, 300))
    assert 0.8 < few < many == 1


@pytest.mark.parametrize("payees", [["a", "b"], ["b", "a"]])
def test_copes_with_two_accounts_even_if_they_only_pay_themselves(payees):
    transfers = simulate(preset("demo")).transfers.head(2)
    ledger = Ledger.from_frame(transfers.with_columns(source=pl.Series(["a", "b"]), target=pl.Series(payees)))
    case = CaseGraph(ledger.accounts, lambda: ledger, dict)
    labels = Labels.from_frame(pl.DataFrame({"account": ["a", "b"], "role": ["x", "y"]}), ledger.accounts)
    assert np.isfinite(score_accounts(Auto, case, labels, 0).prediction.scores).all()
