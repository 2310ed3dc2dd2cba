"""analyse, explain, suspects --to-check, evaluate and save-model, on one simulated ring in Neo4j."""

from decimal import Decimal

import pandas as pd
import polars as pl
import pytest

from upline.errors import CaseError
from upline.graph import runs
from upline.jobs import analyse as job
from upline.simulation import Scenario, simulate

RING = simulate(Scenario("deposit", 5, 400, 12_000, 60, labelled=0.7, mislabelled=0))
ROLES = "MATCH (a:Account) RETURN a.id AS id, a.predicted_role AS role, a.role_score AS score ORDER BY id"


@pytest.fixture(scope="module")
def loaded(new_case, tmp_path_factory):
    case, path = new_case(timezone=RING.timezone), tmp_path_factory.mktemp("ring") / "transfers.csv"
    RING.write_transfers(path)
    case.load(path)
    return case


@pytest.fixture(scope="module")
def unaided(loaded):
    """What the case said before it had labels."""
    with pytest.raises(CaseError, match="hasn't been analysed"):
        loaded.explain(RING.labels["account"][0])
    with pytest.raises(CaseError, match="at least two roles"):
        loaded.analyse("forest")
    return loaded.analyse(), loaded.suspects()


@pytest.fixture(scope="module")
def labelled(loaded, unaided):
    loaded.label(RING.labels.to_pandas())
    return loaded


@pytest.fixture
def ring(labelled):
    run = labelled.current_run()
    if run["stale"] or run["model"] != "auto":
        labelled.analyse()
    return labelled


def test_with_no_labels_it_names_suspects_and_says_what_that_rests_on(unaided):
    run, suspects = unaided
    truth = dict(RING.main_roles.iter_rows())

    assert run["basis"] == "simulations"
    assert "simulated" in run["notes"][0]
    assert all(row["precision"] is None for row in run["trust"])
    assert len(suspects) > 200
    assert (suspects["account"].map(truth) == suspects["predicted_role"]).mean() > 0.9


def test_the_trust_figures_are_those_of_the_published_roles(ring):
    run = ring.current_run()
    rows = ring.query("MATCH (a:Account) RETURN a.known_role AS known, a.predicted_role AS role")
    trust, unlabelled = {row["role"]: row for row in run["trust"]}, rows[rows["known"].isna()]

    assert trust["gambler"]["recall"] == (rows[rows["known"] == "gambler"]["role"] == "gambler").mean()
    assert trust["gambler"]["precision"] > 0.9
    assert trust["gambler"]["unlabelled"] == (unlabelled["role"] == "gambler").sum()
    assert run["unlabelled_without_role"] == unlabelled["role"].isna().sum()
    assert trust["investor"]["recall"] is None
    assert any(note.startswith("Too few labels") and "investor" in note for note in run["notes"])


def test_contributions_add_up_to_the_published_score_and_cite_real_transfers(ring):
    published = ring.query(ROLES).set_index("id")["score"]
    real = set(RING.transfers.select("source", "target", "amount", "timestamp").iter_rows())
    for account in [*ring.suspects().groupby("predicted_role").head(1)["account"], *published.index[:3]]:
        told = ring.explain(account)
        cited = told.transfers[["source", "target", "amount", "timestamp"]].itertuples(index=False, name=None)

        assert told.reasons["contribution"].sum() == pytest.approx(published[account], abs=1e-5)
        assert told.reasons["sentence"].str.contains("the typical account").sum() >= 5
        assert len(told.transfers)
        assert all(row in real and account in row[:2] for row in cited)
        party = told.counterparties.iloc[0]
        paid = RING.transfers.filter(source=account, target=party["counterparty"])["amount"].sum()
        assert party["paid"] == Decimal(paid)


def test_explain_prints_sentences_or_data(ring, upline):
    mule = ring.suspects("mule")["account"][0]
    shown, rows = (
        upline("explain", ring.path, mule),
        upline("explain", ring.path, mule, "--format", "json").rows,
    )

    assert "Predicted role: mule" in shown.out
    assert "passes on" in shown.out
    assert sum(row["contribution"] for row in rows) == pytest.approx(rows[0]["role_score"], abs=1e-5)
    assert rows[1]["transfers"][0]["file"] == "transfers.csv"
    assert "no account 'nobody'" in upline("explain", ring.path, "nobody").err


def test_to_check_finds_a_wrong_label_and_drops_an_account_once_labelled(ring, upline):
    leads = ring.suspects("gambler")
    gambler, first = leads[leads["known_role"].isna()]["account"].iloc[0], ring.to_check()["account"][0]
    truth = RING.main_roles.filter(pl.col("account") == first)["role"][0]
    ring.label(pd.DataFrame({"account": [gambler, first], "role": ["organizer", truth]}))
    outcome = upline("suspects", ring.path, "--to-check", "--limit", 5, "--format", "json")
    teaching = [row for row in outcome.rows if row["reason"] == "would teach"]

    assert "stale" in outcome.err
    assert len(teaching) == 5
    assert all(row["known_role"] is None for row in teaching)
    assert gambler in [row["account"] for row in outcome.rows if row["reason"] == "looks wrong"]


def test_evaluate_with_a_few_labels_a_role(ring, upline):
    rows = upline("evaluate", ring.path, "--labels-per-role", 1, "--format", "json").rows
    assert sum(row["accounts"] + 1 for row in rows) == ring.current_run()["labels"]
    assert rows[0]["macro_f1"] > 0.5
    assert "has only" in upline("evaluate", ring.path, "--labels-per-role", 500).err


def test_a_saved_model_is_used_and_never_overwritten(ring, upline, tmp_path):
    file = tmp_path / "ring.model"
    assert upline("save-model", ring.path, "--output", file).status == 0
    assert "exists already" in upline("save-model", ring.path, "--output", file).err
    (run,) = upline("analyse", ring.path, "--model-file", file, "--format", "json").rows

    assert (run["model"], run["basis"]) == ("ring.model", "saved model")
    assert all(row["precision"] is None for row in run["trust"])
    assert ring.explain(ring.suspects("agent")["account"][0]).predicted_role == "agent"


def test_another_models_run_is_not_explained_with_old_reasons(ring):
    ring.analyse("naive-bayes")
    with pytest.raises(CaseError, match="gives no reasons"):
        ring.explain(RING.labels["account"][0])


def test_an_analysis_starts_again_if_the_transfers_change_under_it(ring, monkeypatch):
    publish, day = runs.publish, RING.transfers["timestamp"].max()

    def load_first(*arguments):
        monkeypatch.setattr(job.runs, "publish", publish)
        ring.load(
            pd.DataFrame([{"source": "x", "target": "y", "amount": 5, "timestamp": day, "currency": "CNY"}])
        )
        publish(*arguments)

    monkeypatch.setattr(job.runs, "publish", load_first)
    assert not ring.analyse()["stale"]
    told = ring.explain("x")
    assert told.predicted_role in (None, "uninvolved")
    assert told.reasons["contribution"].sum() == pytest.approx(told.role_score, abs=1e-5)
