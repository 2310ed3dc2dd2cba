from itertools import combinations

import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from upline.ledger.order import total_order

account = st.integers(0, 5)
transfers = st.lists(
    st.tuples(account, account, st.integers(0, 2), st.integers(1, 3)), min_size=1, max_size=14
)


def ordered(rows, *places):
    source, target, time, amount = np.array(rows).T
    order = total_order(source, target, time, amount.astype(float), 0 * time, *map(np.array, places))
    assert sorted(order) == list(range(len(rows)))
    return [rows[position] for position in order]


@given(transfers, st.randoms())
def test_the_order_ignores_how_transfers_were_loaded(rows, random):
    assert ordered(random.sample(rows, len(rows))) == ordered(rows)


@given(transfers)
def test_a_receipt_comes_before_the_payments_that_it_could_fund(rows):
    for (payer, payee, time, _), (_, receiver, later, _) in combinations(ordered(rows), 2):
        assert time <= later
        if time == later and receiver == payer:  # only a cycle excuses paying first
            assert nx.has_path(nx.DiGraph([row[:2] for row in rows if row[2] == time]), payee, payer)


@given(transfers)
def test_statements_that_agree_are_followed(rows):
    rows.sort(key=lambda row: row[2])
    found = ordered(rows, range(len(rows)), range(len(rows)))
    for holder in range(6):
        assert [row for row in found if holder in row[:2]] == [row for row in rows if holder in row[:2]]


@given(transfers)
def test_statements_that_contradict_each_other_still_give_time_order(rows):
    found = ordered(rows, range(len(rows)), range(len(rows), 0, -1))
    assert [row[2] for row in found] == sorted(row[2] for row in rows)
