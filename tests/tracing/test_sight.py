from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import polars as pl

from upline.ledger.arrays import Ledger
from upline.tracing.sight import unseen_ends

NAN = float("nan")


def unseen_payees(rows, statements, **details):
    """Rows are payer, payee and the day of January 1970, which is day 0 to 30 of a statement."""
    frame = pl.DataFrame(
        [(payer, payee, 1.0, datetime(1970, 1, day + 1, tzinfo=UTC)) for payer, payee, day in rows],
        ["source", "target", "amount", "timestamp"],
        orient="row",
    )
    ledger = replace(Ledger.from_frame(frame), details={name: np.array(v) for name, v in details.items()})
    return unseen_ends(ledger, statements)["target_unseen"].tolist()


def test_a_list_shows_the_accounts_that_pay_in_it():
    assert unseen_payees([("V", "A", 1), ("A", "B", 2)], []) == [False, True]


def test_a_payment_in_someone_elses_statement_is_no_view_of_the_payer():
    assert unseen_payees([("V", "X", 1), ("X", "S", 2)], [["V", 1, 1], ["S", 2, 2]]) == [True, False]


def test_a_list_takes_the_trail_on_from_a_statement():
    assert unseen_payees([("V", "A", 1), ("A", "B", 2)], [["V", 1, 1]]) == [False, True]


def test_a_statement_shows_nothing_outside_its_period_or_in_a_hole():
    rows, statements = [("V", "A", 1), ("V", "A", 5), ("V", "A", 20)], [["V", 1, 20], ["A", 1, 9]]
    assert unseen_payees(rows, statements) == [False, False, True]
    balances = {
        "source_balance": [9.0, 8, 7],
        "target_balance": [1, NAN, NAN],
        "one_row": [False, True, True],
    }
    assert unseen_payees(rows, statements, **balances) == [False, True, True]
