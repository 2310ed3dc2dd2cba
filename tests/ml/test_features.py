from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from upline.ledger.arrays import Ledger
from upline.ml.features.known_roles import known_role_features, known_roles
from upline.ml.features.scales import SCALES, SHARE, UNKNOWN
from upline.ml.features.table import FEATURES, table_of
from upline.ml.inputs import CaseGraph, Labels
from upline.simulation import Scenario, simulate

MONDAY = datetime(2024, 3, 4, tzinfo=UTC)
COLUMNS = ["source", "target", "amount", "timestamp"]


def case_of(transfers):
    ledger = Ledger.from_frame(transfers)
    return CaseGraph(ledger.accounts, lambda: ledger, dict)


def frame(rows):
    rows = [(a, b, float(amount), MONDAY + timedelta(minutes=minute)) for a, b, amount, minute in rows]
    return pl.DataFrame(rows, COLUMNS, orient="row")


def measured(rows, account):
    case = case_of(frame(rows))
    codes = table_of(case).codes[case.accounts.ids.index_of(account)]
    values = zip(FEATURES, codes.tolist(), strict=True)
    return {one.name: None if code == UNKNOWN else SCALES[one.scale].decode(code) for one, code in values}


def assert_unmoved_by_names_dates_and_row_order(transfers):
    case = case_of(transfers)
    old = case.accounts.ids
    new = pl.Series(np.random.default_rng(1).permutation(len(old))).cast(pl.String)
    other = case_of(
        transfers.reverse().with_columns(
            pl.col("source", "target").cast(pl.String).replace_strict(old, new),
            pl.col("timestamp") + timedelta(weeks=131),
        )
    )
    differs = table_of(case).codes != table_of(other).codes[other.accounts.positions(new)]
    assert [FEATURES[column].name for column in np.flatnonzero(differs.any(axis=0))] == []


@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(
            st.sampled_from("abcdef"),
            st.sampled_from("abcdef"),
            st.sampled_from([0, 0.1, 0.2, 0.3, 5, 5, 100]),
            st.sampled_from([0, 0, 1, 90, 3000]),
        ),
        min_size=1,
        max_size=30,
    )
)
def test_no_feature_depends_on_names_dates_or_row_order_however_transfers_tie(rows):
    assert_unmoved_by_names_dates_and_row_order(frame(rows))


def test_nor_in_a_ring_whose_statements_give_only_days():
    transfers = simulate(Scenario("mixed", 3, 400, 12_000, 60, rings=2)).transfers
    assert_unmoved_by_names_dates_and_row_order(transfers)
    assert_unmoved_by_names_dates_and_row_order(transfers.with_columns(pl.col("timestamp").dt.truncate("1d")))


def test_a_mule_is_measured_as_worked_out_by_hand():
    rows = [("a", "mule", 600, 0), ("b", "mule", 400, 10), ("mule", "boss", 940, 40), ("mule", "x", 60, 2000)]
    mule = measured([*rows, ("mule", "mule", 10**6, 5)], "mule")

    assert mule["flow.passed_in_a_minute"] == 0
    assert mule["flow.passed_in_an_hour"] == pytest.approx(0.94, abs=0.003)
    assert mule["flow.passed_on"] == pytest.approx(1)
    assert round(mule["receipts.partners"]) == 2
    assert mule["receipts.main_partner"] == pytest.approx(0.6, abs=0.003)
    assert mule["payments.lowest.payer_wait"] == pytest.approx(30 * 60, rel=0.05)
    assert mule["payments.highest.commission"] == pytest.approx(0.94, rel=0.05)
    assert measured(rows, "boss")["payers.flow.passed_in_an_hour"] == mule["flow.passed_in_an_hour"]
    assert measured(rows, "a")["flow.passed_on"] is None


def test_money_is_not_passed_on_before_it_comes():
    assert measured([("m", "b", 100, 0), ("a", "m", 100, 1)], "m")["flow.passed_on"] == 0


def test_downlines_and_loops_are_counted():
    tree = [(f"g{n}", f"agent{n % 2}", 10, n) for n in range(6)]
    tree += [
        ("agent0", "boss", 30, 9),
        ("agent1", "boss", 30, 9),
        ("boss", "g0", 5, 20),
        ("boss", "z", 20, 30),
    ]
    boss = measured(tree, "boss")

    assert [round(boss[f"hierarchy.{name}"]) for name in ("downline", "direct_downline")] == [9, 3]
    assert round(boss["hierarchy.loops_of_three"]) == 1
    assert round(measured(tree, "g3")["hierarchy.tiers_above"]) == 2


def test_labels_are_seen_along_the_direction_of_the_money():
    case = case_of(frame([("a", "m", 1, 0), ("b", "m", 1, 1), ("c", "m", 1, 2), ("m", "z", 1, 3)]))
    rows = pl.DataFrame({"account": ["a", "b", "z"], "role": ["gambler", "gambler", "boss"]})
    labels = Labels.from_frame(rows, case.accounts)
    c, m = known_roles(table_of(case).network, labels, case.accounts.positions(pl.Series(["c", "m"])))
    column = {one.name: place for place, one in enumerate(known_role_features(labels.roles))}

    assert SCALES["count"].say(m[column["labels.payers.gambler"]]) == "2"
    assert SCALES["count"].say(m[column["labels.payees.gambler"]]) == "0"
    assert SHARE.say(c[column["labels.payees_payers.gambler"]]) == "100%"
    assert SHARE.say(c[column["labels.payees_payees.boss"]]) == "100%"


def test_every_feature_has_its_own_name_and_sentence():
    assert len({one.name for one in FEATURES}) == len({one.sentence for one in FEATURES}) == len(FEATURES)
    assert all(one.sentence.count("{") == 1 and "{value}" in one.sentence for one in FEATURES)


def test_small_counts_are_said_exactly_and_large_ones_as_estimates():
    count = SCALES["count"]
    said = [count.say(code) for code in count.encode(np.array([*range(15), 1000.0, 1e9]))]
    assert said == [*map(str, range(15)), "about 1,000", "at least 1,000,000"]


def test_kept_features_need_no_transfers():
    first = case_of(frame([("a", "b", 5, 0), ("b", "c", 4, 7)]))
    codes = table_of(first).codes
    again = CaseGraph(first.accounts, lambda: pytest.fail("read the transfers"), dict, first.shelf)
    np.testing.assert_array_equal(table_of(again).codes, codes)
