from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from upline.errors import InputError
from upline.ledger.arrays import Accounts, Ledger
from upline.tracing.books import books_of
from upline.tracing.trail import METHODS, OTHERS, follow

NAN = float("nan")
LINEAR = ["fifo", "lifo", "pro-rata"]
EXAMPLE = [("O", "A", 100), ("V", "A", 100), ("A", "B", 100), ("P", "A", 100), ("A", "C", 150)]
quick = settings(max_examples=60, deadline=None, derandomize=True)


def ledger_of(rows, kinds=None, currency=None, **details):
    frame = pl.DataFrame(rows, ["source", "target", "amount"], orient="row", infer_schema_length=None)
    start = datetime(2024, 1, 1, tzinfo=UTC)
    frame = frame.with_columns(timestamp=pl.Series([start + timedelta(hours=i) for i in range(len(rows))]))
    ledger = Ledger.from_frame(frame.with_columns(currency=pl.Series(currency or ["EUR"] * len(rows))))
    ids = ledger.accounts.ids
    accounts = Accounts(ids, ids.replace_strict(kinds or {"": ""}, default="account"))
    return replace(ledger, accounts=accounts, details={name: np.array(v) for name, v in details.items()})


def paid_by(ledger, account):
    return ledger.source == ledger.accounts.ids.to_list().index(account)


def only(ledger, row):
    return np.arange(len(ledger)) == row


def trails(ledger, chosen, *how, **more):
    return [follow(books, chosen, *how, **more) for books in books_of(ledger, chosen)]


def table(ledger, chosen, *how):
    return pl.concat(trail.accounts() for trail in trails(ledger, chosen, *how))


def holds(ledger, chosen, *how):
    return dict(table(ledger, chosen, *how).filter(pl.col("holds") > 0).select("account", "holds").rows())


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("fifo", {"C": 100}),
        ("lifo", {"B": 100}),
        ("pro-rata", {"B": 50, "C": 37.5, "A": 12.5}),
        ("libr", {"C": 50, "A": 50}),
    ],
)
def test_the_worked_example(method, expected):
    ledger = ledger_of(EXAMPLE)
    assert holds(ledger, paid_by(ledger, "V"), method) == expected


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("fifo", {"V": 100, "P": 50}),
        ("lifo", {"P": 100, "O": 50}),
        ("pro-rata", {"P": 75, "O": 37.5, "V": 37.5}),
    ],
)
def test_the_worked_example_backward(method, expected):
    ledger = ledger_of(EXAMPLE)
    assert holds(ledger, only(ledger, 4), method, True) == expected


@pytest.mark.parametrize("method", METHODS)
def test_paying_more_than_is_held_adds_untraced_money(method):
    ledger = ledger_of([("V", "A", 100), ("A", "B", 400), ("B", "C", 400)])
    assert holds(ledger, paid_by(ledger, "V"), method) == {"C": 100}


def test_money_that_comes_back_stays():
    ledger = ledger_of([("V", "A", 100), ("A", "V", 60), ("V", "B", 60)])
    result = table(ledger, only(ledger, 0))
    assert result.select("account", "holds", "ends").rows() == [
        ("V", 60, "came back"),
        ("A", 40, "still held"),
    ]


@pytest.mark.parametrize(
    ("method", "expected"),
    [("fifo", {"A": 100}), ("lifo", {"B": 100}), ("pro-rata", {"A": 90, "B": 10}), ("libr", {"A": 100})],
)
def test_an_opening_balance_dilutes(method, expected):
    ledger = ledger_of(
        [("V", "A", 100), ("A", "B", 100)], target_balance=[1000, NAN], source_balance=[NAN, 900]
    )
    assert holds(ledger, paid_by(ledger, "V"), method) == expected


def test_a_fall_in_the_balance_is_not_passed_to_the_next_payee():
    ledger = ledger_of([("V", "A", 100), ("A", "B", 30)], target_balance=[100, NAN], source_balance=[NAN, 0])
    result = table(ledger, paid_by(ledger, "V")).select("account", "holds", "unseen", "ends")
    assert result.rows() == [("A", 70, 70, "gap in statement"), ("B", 30, 0, "still held")]


def test_money_that_repays_an_overdraft_is_gone():
    ledger = ledger_of([("V", "A", 100), ("A", "B", 50)], target_balance=[20, NAN], source_balance=[NAN, -30])
    assert holds(ledger, paid_by(ledger, "V"), "fifo") == {"A": 80, "B": 20}


def test_the_trail_ends_at_cash_intermediaries_and_missing_statements():
    rows = [("V", "till", 1), ("V", "wallet", 2), ("V", "X", 4)]
    rows += [("till", "B", 1), ("wallet", "B", 2), ("X", "B", 4)]
    kinds = {"till": "cash", "wallet": "intermediary"}
    ledger = ledger_of(rows, kinds, target_unseen=[False, False, True, False, False, False])
    result = table(ledger, paid_by(ledger, "V")).select("account", "ends", "unseen")
    assert result.rows() == [("X", "no statement", 4), ("wallet", "intermediary", 2), ("till", "cash", 0)]


def test_currencies_never_mix():
    ledger = ledger_of([("V", "A", 100), ("V", "A", 5), ("A", "B", 100)], currency=["EUR", "USD", "USD"])
    result = table(ledger, paid_by(ledger, "V")).filter(pl.col("holds") > 0)
    assert result.select("account", "holds", "currency").rows() == [("A", 100, "EUR"), ("B", 5, "USD")]


@pytest.mark.parametrize("method", METHODS)
def test_rounding_leaves_no_crumb_for_a_later_payee(method):
    rows = [("V", "A", 1e9 + 0.1), ("V", "A", 0.2), ("A", "B", 1e9 + 0.3), ("O", "A", 5), ("A", "C", 5)]
    ledger = ledger_of(rows)
    assert table(ledger, paid_by(ledger, "V"), method)["account"].to_list() == ["B", "A"]


def test_flows_count_hops_around_a_cycle_and_pool_small_payees():
    ledger = ledger_of([("V", "A", 90), ("V", "X", 10), ("A", "B", 90), ("B", "A", 50), ("X", "B", 10)])
    (trail,) = trails(ledger, paid_by(ledger, "V"), hops=3)
    assert trail.flows(widest=1).drop("currency").rows() == [
        (1, "V", "A", 90),
        (1, "V", OTHERS, 10),
        (2, "A", "B", 90),
        (2, OTHERS, "B", 10),
        (3, "B", "A", 50),
    ]


def test_lowest_balance_refuses_to_run_backward():
    with pytest.raises(InputError, match="only runs forward"):
        trails(ledger_of(EXAMPLE), np.ones(5, bool), "libr", backward=True)


@st.composite
def ledgers(draw):
    party, balance = st.sampled_from("ABCDE"), st.just(NAN) | st.integers(-50, 300).map(float)
    amount = st.integers(1, 20_000).map(lambda cents: cents / 100) | st.floats(1e-3, 1e3).map(
        lambda x: round(x, 7)
    )
    rows = [
        ("V", "A", 100.0),
        *draw(st.lists(st.tuples(party, party, amount), max_size=25)),
        ("E", "Z", 100.0),
    ]
    balances = st.lists(balance, min_size=len(rows), max_size=len(rows)) | st.just([NAN] * len(rows))
    return ledger_of(rows, source_balance=draw(balances), target_balance=draw(balances))


@quick
@given(ledgers(), st.sampled_from(list(METHODS)), st.booleans(), st.sampled_from("VAE"))
def test_traced_money_is_conserved(ledger, method, backward, start):
    chosen = paid_by(ledger, start) & (ledger.source != ledger.target)
    found = trails(ledger, chosen, method, backward and method != "libr", hops=2)
    assert sum(trail.accounts()["holds"].sum() for trail in found) == pytest.approx(
        ledger.amount[chosen].sum()
    )
    for trail in found:
        paid = np.bincount(trail.books.pairs[0], ledger.amount)
        assert (trail.carried >= 0).all()
        assert (trail.carried.sum(axis=1) / trail.books.unit <= paid * (1 + 1e-9)).all()


@quick
@given(ledgers(), st.sampled_from(list(METHODS)))
def test_no_transfer_carries_more_than_its_amount_or_than_its_payer_has(ledger, method):
    has, received = np.where(ledger.accounts.ids == "V", 100.0, 0), np.zeros(len(ledger.accounts))
    for row, (payer, payee) in enumerate(zip(ledger.source, ledger.target, strict=True)):
        so_far = ledger.take(np.arange(row + 1))
        (trail,) = trails(so_far, paid_by(so_far, "V"), method)
        money = trail.tally.received[payee] / trail.books.unit - received[payee]
        received[payee] += money
        has[payer] -= money
        has[payee] += money
        assert -1e-9 < money < ledger.amount[row] + 1e-9
        assert has[payer] > -1e-9


@quick
@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9), st.just(1)), max_size=70))
def test_each_pair_of_accounts_gets_one_number(rows):
    ledger = ledger_of([(1, 2, 1), *rows])
    pair, payer, payee = books_of(ledger, only(ledger, 0))[0].pairs
    assert (payer[pair].tolist(), payee[pair].tolist()) == (ledger.source.tolist(), ledger.target.tolist())
    assert len(payer) == len({(1, 2, 1), *rows})


@settings(quick, max_examples=200)
@given(ledgers(), st.sampled_from(LINEAR))
def test_backward_agrees_with_forward(ledger, method):
    reached = holds(ledger, only(ledger, 0), method).get("Z", 0)
    supplied = holds(ledger, only(ledger, len(ledger) - 1), method, True).get("V", 0)
    assert supplied == pytest.approx(reached, abs=1e-6)
