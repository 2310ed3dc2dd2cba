"""Every release must open this case whole. Never change the fixture or what is expected of it."""

from decimal import Decimal
from pathlib import Path

import pytest

from tests.formats.freezing import thaw
from upline import Case


def rows(table, *columns):
    return sorted(table[list(columns)].itertuples(index=False, name=None))


def test_a_case_in_format_1_opens_whole(own_folder):
    thaw(Path(__file__).with_name("1"), own_folder)
    case = Case(own_folder)
    status = case.status()
    assert [status[name] for name in ("timezone", "accounts", "transfers", "stale")] == [
        "Asia/Shanghai",
        6,
        6,
        False,
    ]

    accounting = rows(case.files(), "name", "read", "used", "duplicate", "rejected")
    assert accounting == [("agent.csv", 6, 4, 1, 1), ("gambler.csv", 3, 2, 1, 0)]
    assert case.source_rows("agent.csv", 7)["amount"].tolist() == ["unreadable"]
    assert (len(case.matches()), len(case.matches(ruled=True))) == (0, 1)
    assert rows(
        case.role_flows().groupby("currency", as_index=False)["amount"].sum(), "currency", "amount"
    ) == [("CNY", Decimal("675.30"))]
    flows = case.query(
        "MATCH (a)-[f:NET_FLOW]->(:Account {id: '0071'}) RETURN a.id AS payer, f.amount AS net"
    )
    assert rows(flows, "payer", "net") == [("0081", 80.1), ("0082", 200.2), ("0083", 50)]

    labels = case.labels().assign(current=lambda table: table["retired"].isna())
    assert rows(labels, "account", "role", "current") == [
        ("0071", "agent", True),
        ("0081", "gambler", True),
        ("0082", "gambler", True),
        ("0091", "agent", False),
        ("0091", "organizer", True),
        ("0100", "gambler", True),
    ]
    assert case.notes("0071")["text"].tolist() == ["Interviewed twice", "Interviewed"]
    assert set(case.log()["author"]) == {"analyst"}

    run, explained = case.current_run(), case.explain("0071")
    assert (run["model"], run["seed"], run["labels"]) == ("auto", 7, 4)
    assert explained.reasons["contribution"].sum() == pytest.approx(explained.role_score, abs=1e-4)

    case.unload("gambler.csv")
    assert (case.status()["transfers"], case.status()["stale"]) == (5, True)
    assert case.analyse()["previous"] == run["id"]
