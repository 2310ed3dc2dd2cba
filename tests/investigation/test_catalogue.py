from datetime import datetime
from decimal import Decimal as D
from zoneinfo import ZoneInfo

import pytest

from upline import Case
from upline.errors import InputError


def ask(case, name, columns, **parameters):
    return case.query(name, parameters)[columns.split()].to_numpy().tolist()


def routes(case, name, **parameters):
    steps = case.query(name, parameters).groupby("path")
    return [[rows["source"].iloc[0], *rows["target"]] for _, rows in steps]


def test_counterparties_have_exact_totals_for_each_currency(planted):
    assert ask(planted, "counterparties", "counterparty received paid currency transfers", account="G1") == [
        ["AG1", 40, D("100.3"), "CNY", 3],
        ["FIRM", 50, 0, "CNY", 1],
        ["SHOP", 0, 7, "CNY", 1],
        ["SHOP", 0, 5, "USD", 1],
    ]


@pytest.mark.parametrize("day", ["2024-03-05", "2024/3/5", " 2024.03.05", "2024年3月5日", "20240305"])
def test_a_period_is_whole_days_in_the_cases_zone(planted, day):
    assert ask(planted, "counterparties", "counterparty received", account="G1", since=day, until=day) == [
        ["AG1", 40]
    ]


def test_transfers_lead_back_to_their_rows(planted):
    found = planted.query("transfers", {"account": "G1", "other": "AG1"})
    assert found[["source", "amount", "file_name", "row"]].to_numpy().tolist() == [
        ["G1", D("0.1"), "march.csv", 2],
        ["G1", D("100.2"), "march.csv", 3],
        ["AG1", 40, "march.csv", 7],
    ]
    assert str(found["timestamp"][0]) == "2024-03-01 20:00:00+08:00"


def test_a_local_time_can_be_a_parameter(planted):
    moment = datetime(2024, 3, 1, 20, 40, tzinfo=ZoneInfo("Asia/Shanghai"))
    found = planted.query("MATCH (a)-[t:TRANSFER]->() WHERE t.timestamp IN $at RETURN a.id", {"at": [moment]})
    assert found["a.id"].tolist() == ["AG1"]


def test_common_counterparties(planted):
    columns = "counterparty transfers_with_account transfers_with_other counterparties"
    found = ask(planted, "common-counterparties", columns, account="G1", other="G2")
    assert found == [["FIRM", 1, 1, 3], ["SHOP", 2, 1, 3], ["AG1", 3, 2, 4]]
    in_february = ask(planted, "common-counterparties", columns, account="G1", other="G2", until="2024-02-29")
    assert in_february == found[:1]


def test_paths_run_forward_in_time(planted):
    assert routes(planted, "paths", account="G1", other="BOSS") == [["G1", "AG1", "ORG", "BOSS"]]
    assert routes(planted, "paths", account="G1", other="EARLY") == []
    assert routes(planted, "paths", account="G1", other="BOSS", hops=2) == []
    assert routes(planted, "paths", account="G1", other="BOSS", since="2024-03-02") == []
    assert routes(planted, "paths", account="G3", other="G2", hops=4) == [["G3", "AG1", "ORG", "BOSS", "G2"]]
    assert routes(planted, "paths", account="G2", other="SHOP") == [
        ["G2", "SHOP"],
        ["G2", "AG1", "G1", "SHOP"],
    ]


def test_round_trips(planted):
    assert routes(planted, "round-trips", account="G1") == [["G1", "AG1", "G1"]]
    assert routes(planted, "round-trips", account="G2", hops=4) == [["G2", "AG1", "ORG", "BOSS", "G2"]]
    assert routes(planted, "round-trips", account="AG1", since="2024-03-01") == []


def test_a_search_that_was_cut_short_says_so_even_if_it_found_nothing(planted, caplog):
    found = planted.query("paths", {"account": "FIRM", "other": "EARLY", "hops": 4, "routes": 1})
    assert found.empty
    assert found.attrs["cut"]
    assert "cut short" in caplog.text


def test_pass_through(planted):
    assert ask(planted, "pass-through", "account times passed") == [["AG1", 1, 590]]
    assert ask(planted, "pass-through", "account", account="AG1", minutes=5) == []
    assert ask(planted, "pass-through", "account passed", account="ORG", minutes=10**4, share=0.6) == [
        ["ORG", 400]
    ]


def test_collectors_and_distributors(planted):
    assert ask(planted, "collectors", "account payers payees received") == [["SHOP", 3, 0, 24]]
    on_the_first = ask(planted, "collectors", "account received", since="2024-03-01", until="2024-03-01")
    assert on_the_first == [["AG1", D("600.3")]]
    assert ask(planted, "distributors", "account payees paid") == [["FIRM", 3, 150]]


def test_upline_downline_and_ring_are_marked_as_inferred(planted):
    assert ask(planted, "upline", "level account inferred", account="G1") == [
        [1, "AG1", True],
        [2, "ORG", True],
        [3, "BOSS", True],
    ]
    below = ask(planted, "downline", "level account upline", account="ORG")
    assert below == [[1, "AG1", "ORG"], [2, "G1", "AG1"], [2, "G2", "AG1"], [2, "G3", "AG1"]]
    assert sorted(planted.query("ring")["account"]) == ["AG1", "BOSS", "G1", "G2", "G3", "ORG"]


def test_suspects_agree_with_the_command(planted):
    planted.analyse("forest")
    listed = planted.suspects()
    assert len(listed)
    assert sorted(planted.query("suspects")["account"]) == sorted(listed["account"])
    assert set(planted.query("suspects", {"role": "GAMBLER"})["predicted_role"]) == {"gambler"}


def test_a_cut_result_says_so(planted, upline):
    outcome = upline(
        "query", planted.path, "transfers", "--param", "account=G1", "--limit", 2, "--format", "json"
    )
    assert len(outcome.rows) == 2
    assert "cut at 2 rows" in outcome.err
    assert not planted.query("transfers", {"account": "G1"}, limit=6).attrs["cut"]


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("counterpartys", {}, "Did you mean counterparties"),
        ("counterparties", {}, "needs --param account="),
        ("counterparties", {"acount": "G1"}, "It takes: account, since"),
        ("counterparties", {"account": "BOS"}, "Did you mean BOSS"),
        ("counterparties", {"account": "G1", "since": "03/04/2024"}, "Put the year first"),
        (
            "counterparties",
            {"account": "G1", "since": "2024-03-04", "until": "2024-03-01"},
            "wrong way round",
        ),
        ("paths", {"account": "G1", "other": "G2", "hops": 9}, "from 1 to 4"),
    ],
)
def test_bad_input_is_explained(planted, name, parameters, message):
    with pytest.raises(InputError, match=message):
        planted.query(name, parameters)


def test_every_query_is_listed_and_printed(upline):
    assert [row["name"] for row in upline("catalogue", "--format", "json").rows] == list(Case.catalogue())
    assert ":param hops => 3;" in upline("catalogue", "round-trips").out
