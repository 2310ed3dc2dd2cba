import hashlib
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from upline.errors import InputError
from upline.simulation import HELD_OUT, KINDS, Scenario, development, preset, simulate


@pytest.fixture(scope="module")
def demo():
    return simulate(preset("demo"))


def digest(*cases):
    text = "".join(frame.write_csv() for case in cases for frame in (case.transfers, case.roles, case.labels))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@pytest.mark.parametrize(
    ("name", "expected"),
    [("demo", "e0f82c438b44d4cc"), ("pyramid", "b2ffebd20efcf358"), ("benchmark", "543f721408bb2bf0")],
)
def test_presets_never_change(name, expected):
    assert digest(simulate(preset(name))) == expected


def test_the_held_out_suite_never_changes():
    assert digest(*map(simulate, HELD_OUT.values())) == "9fc89053257b2b19"


def test_development_cases_cannot_use_held_out_seeds():
    with pytest.raises(InputError, match="held out"):
        development(min(scenario.seed for scenario in HELD_OUT.values()))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.sampled_from(KINDS),
    st.integers(0, 999),
    st.integers(80, 400),
    st.integers(5, 60),
    st.integers(28, 900),
)
def test_sizes_are_exact(kind, seed, accounts, each, days):
    scenario = Scenario.drawn(seed, kind=kind, accounts=accounts, transfers=accounts * each, days=days)
    case = simulate(scenario)
    transfers = case.transfers
    assert len(transfers) == accounts * each
    assert {*transfers["source"], *transfers["target"]} == set(case.roles["account"])
    assert len(case.main_roles) == accounts
    assert transfers["timestamp"].is_sorted()
    assert transfers["amount"].min() > 0


def test_a_case_without_a_ring_has_only_bystanders():
    case = simulate(development(1, "none"))
    assert set(case.roles["role"]) == {"uninvolved"}
    assert case.tree["upline"].is_null().all()


def test_the_tree_rises_through_the_roles(demo):
    role = dict(demo.main_roles.rows())
    links = {(role[account], role[upline]) for account, upline in demo.tree[:, :2].drop_nulls().rows()}
    assert {
        ("gambler", "agent"),
        ("agent", "agent"),
        ("agent", "organizer"),
        ("organizer", "investor"),
    } <= links
    assert not {("agent", "gambler"), ("organizer", "agent"), ("investor", "organizer")} & links


def test_people_have_two_roles_and_several_cards(demo):
    assert len(demo.roles) > len(demo.main_roles)
    assert demo.tree["holder"].value_counts()["count"].max() >= 3


def test_account_numbers_tell_nothing_of_roles(demo):
    rank = np.linspace(0, 1, len(demo.main_roles))
    for role in ("agent", "gambler", "uninvolved"):
        assert rank[demo.main_roles["role"] == role].mean() == pytest.approx(0.5, abs=0.1)


def test_labels_are_partial_and_some_are_wrong():
    case = simulate(replace(preset("demo"), labelled=0.5, mislabelled=0.1))
    both = case.labels.join(case.main_roles, on="account")
    assert len(both) == pytest.approx(500, abs=6)
    assert (both["role"] != both["role_right"]).mean() == pytest.approx(0.1, abs=0.04)


def test_the_transfer_list_reads_back(demo, tmp_path):
    demo.write_transfers(tmp_path / "list.csv")
    assert pl.read_csv(tmp_path / "list.csv", schema=demo.transfers.schema).equals(demo.transfers)


def test_seized_statements_hold_every_transfer_and_their_balances_run(tmp_path):
    case = simulate(Scenario("credit", 3, 100, 2000, days=60, coverage=0.5))
    paths = case.write_statements(tmp_path)
    assert {path.stem for path in paths} == set(case.accounts.filter("has_statement")["account"])
    money = dict.fromkeys(["amount", "balance"], pl.Decimal(18, 2))
    rows = pl.concat(pl.read_csv(path, schema_overrides=money) for path in paths)
    change = pl.when(pl.col("direction") == "in").then("amount").otherwise(-pl.col("amount"))
    assert rows.filter(pl.col("balance").diff().over("account") != change).is_empty()
    assert rows["balance"].min() >= 0
    assert rows.unique("reference")["amount"].sum() == case.transfers["amount"].sum()


@pytest.mark.parametrize(
    "wrong", [{"kind": "casino"}, {"accounts": 10}, {"transfers": 10}, {"bystanders": 2}]
)
def test_impossible_scenarios_are_refused(wrong):
    with pytest.raises(InputError):
        replace(preset("demo"), **wrong)


def test_the_command_writes_a_case_and_overwrites_nothing(upline, tmp_path):
    command = (
        "simulate",
        tmp_path,
        "--kind",
        "pyramid",
        "--accounts",
        100,
        "--transfers",
        900,
        "--format",
        "json",
    )
    assert upline(*command).rows[0]["kind"] == "pyramid"
    assert len(pl.read_csv(tmp_path / "transfers.csv")) == 900
    assert len(pl.read_csv(tmp_path / "truth/tree.csv")) == 100
    assert "holds other files" in upline(*command).err
