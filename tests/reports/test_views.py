"""The sums behind the pictures, against plain sums of the same transfers."""

from collections import Counter
from datetime import date, datetime, timedelta
from decimal import Decimal, localcontext
from random import Random
from zoneinfo import ZoneInfo

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from upline import UplineError
from upline.reports.drawing import draw
from upline.reports.languages import Language
from upline.reports.palette import role_colours
from upline.reports.wording import records

ZONE = ZoneInfo("America/New_York")
ACCOUNTS = [f"a{number:02}" for number in range(40)]
ROLES = {account: ["boss", "agent", "uninvolved"][number % 3] for number, account in enumerate(ACCOUNTS[:25])}
FIRST_DAY = date(2021, 2, 20)


def drawn_transfers():
    """With a hub, two currencies, a change of the clocks, and amounts that no float can hold."""
    random, start = Random(0), datetime(2021, 2, 20, 6, tzinfo=ZoneInfo("UTC"))
    for _ in range(600):
        yield {
            "source": random.choice([ACCOUNTS[0]] * 20 + ACCOUNTS),
            "target": random.choice(ACCOUNTS),
            "amount": Decimal(
                f"{random.randrange(10 ** random.choice([2, 4, 6, 7, 24]))}.{random.randrange(1, 10**9):09}"
            ),
            "currency": random.choice(["USD", "USD", "EUR"]),
            "timestamp": start + timedelta(hours=random.randrange(40 * 24)),
        }


TRANSFERS = list(drawn_transfers())


@pytest.fixture(scope="module")
def loaded(new_case, tmp_path_factory):
    case, path = new_case(timezone=ZONE.key), tmp_path_factory.mktemp("views") / "list.csv"
    pd.DataFrame(TRANSFERS).to_csv(path, index=False)
    case.load(path)
    case.label(pd.DataFrame(ROLES.items(), columns=["account", "role"]))
    return case


def sums(rows, key):
    totals = Counter()
    with localcontext(prec=60):
        for row in rows:
            totals[key(row)] += row["amount"]
    return totals


def day(transfer):
    return transfer["timestamp"].astimezone(ZONE).date()


def test_totals_and_role_flows_are_exact_and_keep_currencies_apart(loaded):
    assert sums(loaded.summary()["totals"], lambda r: r["currency"]) == sums(
        TRANSFERS, lambda t: t["currency"]
    )
    assert sums(
        records(loaded.role_flows()), lambda r: (r["source_role"], r["target_role"], r["currency"])
    ) == sums(TRANSFERS, lambda t: (ROLES.get(t["source"]), ROLES.get(t["target"]), t["currency"]))


def test_timelines_go_by_the_cases_own_days(loaded):
    expected = sums(TRANSFERS, lambda t: (day(t), ROLES.get(t["target"]), t["currency"]))
    for _ in "read", "kept":
        assert sums(records(loaded.timeline()), lambda r: (r["start"], r["role"], r["currency"])) == expected
    own = [t for t in TRANSFERS if (t["source"] == "a00") != (t["target"] == "a00")]
    assert sums(
        records(loaded.timeline("a00")), lambda r: (r["start"], r["direction"], r["currency"])
    ) == sums(own, lambda t: (day(t), "paid" if t["source"] == "a00" else "received", t["currency"]))


def test_turnover_and_the_largest_dealings(loaded):
    others = [t for t in TRANSFERS if t["source"] != t["target"]]
    turnover = {
        (row["account"], row["currency"]): row["paid"] for row in records(loaded.turnover()) if row["paid"]
    }
    assert turnover == sums(others, lambda t: (t["source"], t["currency"]))
    own = [t for t in others if "a01" in (t["source"], t["target"]) and t["currency"] == "USD"]
    largest = sums(own, lambda t: t["target"] if t["source"] == "a01" else t["source"]).most_common(3)
    found = loaded.largest_counterparties(["a01"], 3).query("currency == 'USD'")
    assert list(found["counterparty"]) == [account for account, _ in largest]
    cited = loaded.largest_transfers(["a01"], 1).query("currency == 'USD'").iloc[0]
    assert cited["amount"] == TRANSFERS[cited["row"] - 2]["amount"] == max(t["amount"] for t in own)


@settings(max_examples=20)
@given(
    st.lists(st.sampled_from(ACCOUNTS[:6]), min_size=1, max_size=3),
    st.lists(st.sampled_from(ACCOUNTS[6:]), max_size=3),
    st.none() | st.integers(0, 40),
    st.integers(0, 12),
)
def test_grouping_loses_and_doubles_no_money(loaded, opened, hidden, days, each):
    until = None if days is None else FIRST_DAY + timedelta(days)
    scene = loaded.neighbourhood(opened, hidden=hidden, currency="USD", until=until, each=each)
    shown = [
        t
        for t in TRANSFERS
        if len(ends := {t["source"], t["target"]}) == 2 and ends & set(opened) and not ends & set(hidden)
        if t["currency"] == "USD" and day(t) <= (until or date.max)
    ]
    assert sums(map(vars, scene.links), lambda link: link["source"].role) == sums(
        shown, lambda t: ROLES.get(t["source"])
    )
    assert sum(link.transfers for link in scene.links) == len(shown)
    assert len(scene.parties) <= len(opened) * (1 + each + 4)
    nodes = draw(scene, scene.links, role_colours(ROLES.values()), Language()).nodes
    assert len({(node.x, node.y) for node in nodes}) == len(scene.parties)


def test_the_ring_chart_accounts_for_every_ring_account(loaded):
    scene = loaded.ring_chart(currency="EUR", each=2)
    assert Counter(party.role for party in scene.profiles) == {"boss": 2, "agent": 2}
    assert {party.role: size for party, size in scene.sizes.items()} == {"boss": 7, "agent": 6}


@pytest.mark.parametrize(("first", "last"), [(None, None), (0, None), (None, 9), (22, 22), (5, 30), (90, 99)])
def test_the_ring_chart_sums_the_period(loaded, first, last):
    def party(account):
        return (account if account in named else None), ROLES.get(account)

    since, until = (None if days is None else FIRST_DAY + timedelta(days) for days in (first, last))
    scene = loaded.ring_chart(currency="USD", since=since, until=until, each=2)
    named = {party.account for party in scene.profiles}
    shown = [
        t
        for t in TRANSFERS
        if {ROLES.get(t["source"]), ROLES.get(t["target"])} <= {"boss", "agent"}
        if party(t["source"]) != party(t["target"])
        if t["currency"] == "USD" and (since or date.min) <= day(t) <= (until or date.max)
    ]
    assert {
        tuple((end.account, end.role) for end in (link.source, link.target)): link.amount
        for link in scene.links
    } == sums(shown, lambda t: (party(t["source"]), party(t["target"])))
    assert sum(link.transfers for link in scene.links) == len(shown)


def test_a_new_finding_shows_at_once(loaded):
    loaded.label(pd.DataFrame({"account": ["a39"], "role": ["mule"]}))
    assert "mule" in set(loaded.role_flows()["source_role"]) & set(loaded.timeline()["role"])


def test_a_period_the_wrong_way_round_is_refused(loaded):
    with pytest.raises(UplineError, match="wrong way round"):
        loaded.neighbourhood(["a00"], since=date(2021, 3, 2), until=date(2021, 3, 1))


def test_a_timeline_is_exact_where_no_amount_is_very_large(case, tmp_path):
    amounts = [Decimal("999999.999999999"), Decimal("0.000000001"), Decimal("123456789.123456789")]
    for count, amount in enumerate(amounts, 1):
        path = tmp_path / f"{count}.csv"
        path.write_text(f"source,target,amount,timestamp\na,b{count},{amount:f},2021-03-01T10:00:00Z\n")
        case.load(path)
        assert list(case.timeline()["amount"]) == [sum(amounts[:count])]
