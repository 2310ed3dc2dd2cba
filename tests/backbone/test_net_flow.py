from collections import defaultdict
from decimal import Decimal
from fractions import Fraction

from hypothesis import example, given, settings
from hypothesis import strategies as st

from upline.ledger.money import LARGEST_AMOUNT, to_decimal

accounts = st.sampled_from(["a1", "a2", "a3"])
amounts = st.one_of(
    st.sampled_from(["0.1", "0.2", "0.3", "0.000000001", "0.999999999", "999999999.5", str(LARGEST_AMOUNT)]),
    st.integers(1, 10**35).map(lambda n: f"{n // 10**9}.{n % 10**9:09}"),
)
transfers = st.lists(
    st.tuples(accounts, accounts, amounts, st.sampled_from(["EUR", "ETH"])), min_size=1, max_size=25
)


def exact_net_flows(rows):
    net = defaultdict(Fraction)
    for source, target, amount, currency in rows:
        net[source, target, currency] += Fraction(amount)
        net[target, source, currency] -= Fraction(amount)
    return {pair: amount for pair, amount in net.items() if amount > 0}


def stored_net_flows(case):
    return case.query("MATCH (a)-[f:NET_FLOW]->(b) RETURN a.id, b.id, f.currency, f.exact, f.amount").values


@settings(max_examples=20)
@given(transfers)
@example([("a1", "a2", str(LARGEST_AMOUNT), "ETH")] * 300 + [("a2", "a1", "0.000000001", "ETH")])
def test_net_flow_equals_exact_arithmetic(new_case, transfer_list, rows):
    case = new_case()
    case.load(transfer_list(rows))
    expected, found = exact_net_flows(rows), stored_net_flows(case)
    assert len(found) == len(expected)
    assert {tuple(row[:3]): Fraction(to_decimal(row[3])) for row in found} == expected
    assert {tuple(row[:3]): row[4] for row in found} == {pair: float(net) for pair, net in expected.items()}


def test_tenths_that_cancel_leave_no_edge(case, transfer_list):
    case.load(
        transfer_list([("a1", "a2", "0.1"), ("a1", "a2", "0.2"), ("a2", "a1", "0.3"), ("a1", "a1", "5")])
    )
    assert case.status()["transfers"] == 4
    assert len(stored_net_flows(case)) == 0


def test_a_later_load_turns_a_flow_round(case, transfer_list):
    case.load(transfer_list([("a1", "a2", "10.10"), ("a2", "a3", "1")]))
    case.load(transfer_list([("a2", "a1", "10.15")]))
    found = {(row[0], row[1], to_decimal(row[3])) for row in stored_net_flows(case)}
    assert found == {("a2", "a1", Decimal("0.05")), ("a2", "a3", Decimal(1))}
