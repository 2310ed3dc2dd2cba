from collections import Counter
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare

from benchmarks.plain_walks import PlainWalks
from upline.ledger.arrays import HOUR, Ledger
from upline.ml.walks.directed import END, directed_walks
from upline.ml.walks.payments import Neighbourhoods, Payments, WalkRule

# Few hours, so that ties and steps of exactly one interval are common.
transfer = st.tuples(st.integers(0, 4), st.integers(0, 4), st.integers(-4, 6))
small_cases = st.lists(transfer, min_size=1, max_size=14)


def ledger_of(transfers):
    epoch = datetime(1970, 1, 1, tzinfo=UTC)
    rows = [(f"{a:03}", f"{b:03}", 1.0, epoch + timedelta(hours=int(hour))) for a, b, hour in transfers]
    return Ledger.from_frame(pl.DataFrame(rows, ["source", "target", "amount", "timestamp"], orient="row"))


def random_ledger(seed, accounts, transfers, hours):
    return ledger_of(np.random.default_rng(seed).integers(0, (accounts, accounts, hours), (transfers, 3)))


def walks_of(ledger, rule, starts=None, seed=0):
    starts = np.arange(len(ledger.accounts)) if starts is None else np.array(starts)
    return directed_walks(Payments.of(ledger), starts, rule, seed)


def as_tuples(walks):
    return [tuple(account for account in walk if account != END) for walk in walks.tolist()]


@settings(max_examples=150)
@given(small_cases, st.integers(2, 6), st.integers(1, 5))
def test_walks_within_the_budget_are_those_of_the_plain_rule(transfers, length, hours):
    ledger, rule = ledger_of(transfers), WalkRule(length, hours * HOUR, density=10_000)
    plain = PlainWalks(ledger, rule)

    expected = [walk for start in range(len(ledger.accounts)) for walk in plain.every_walk(start)]
    assert as_tuples(walks_of(ledger, rule)) == expected


def test_a_step_may_share_its_moment_but_must_come_before_the_interval_ends():
    ledger = ledger_of([(1, 2, 0), (0, 1, 0), (2, 3, 2), (2, 4, 3), (2, 5, -1)])

    assert as_tuples(walks_of(ledger, WalkRule(5, 3 * HOUR), [0])) == [(0, 1, 2, 3)]


@settings(max_examples=12)
@given(st.integers(0, 1000), st.integers(3, 5))
def test_samples_are_uniform_over_the_same_walks(seed, length):
    ledger, rule = random_ledger(seed, 4, 70, 12), WalkRule(length, 4 * HOUR, density=3)
    every = Counter(PlainWalks(ledger, rule).every_walk(0))
    drawn = Counter(walk for run in range(150) for walk in as_tuples(walks_of(ledger, rule, [0], run)))

    assert drawn.total() < 150 * every.total()
    assert set(drawn) <= set(every)
    expected = np.array(list(every.values())) * drawn.total() / every.total()
    assert chisquare([drawn[walk] for walk in every], expected).pvalue > 1e-4


def test_samples_stay_uniform_among_more_walks_than_64_bits_can_count():
    # Account 0 reaches one chain by one transfer, and another like it by three.
    chains = [(c + step, c + step + 1, step) for c in (100, 200) for step in range(1, 16) for _ in range(30)]
    ledger = ledger_of([(0, 101, 0), *[(0, 201, 0)] * 3, *chains])
    walks = walks_of(ledger, WalkRule(17, 2 * HOUR, density=2000), [0])

    assert 30**15 > 2**64
    assert (walks != END).all()
    assert 0.22 < np.mean(walks[:, 1] == 1) < 0.28


@settings(max_examples=25)
@given(st.integers(0, 1000), st.integers(2, 7), st.integers(1, 9))
def test_walks_do_not_depend_on_batches_and_no_account_is_pulled_twice(seed, length, batches):
    ledger, rule = random_ledger(seed, 30, 400, 40), WalkRule(length, 5 * HOUR, density=2)
    records, pulled = Payments.of(ledger).records, []

    def pull(accounts):
        pulled.extend(accounts)
        return records[np.isin(records["source"], accounts)]

    held = Neighbourhoods(len(ledger.accounts), pull)
    parts = np.array_split(np.arange(len(ledger.accounts)), batches)
    walks = [directed_walks(held.around(starts, rule), starts, rule, seed) for starts in parts]

    np.testing.assert_array_equal(np.concatenate(walks), walks_of(ledger, rule, seed=seed))
    assert len(pulled) == len(set(pulled))


def test_a_neighbourhood_leaves_out_what_comes_too_early_too_late_or_too_far():
    ledger = ledger_of([(0, 1, 5), (1, 2, 6), (1, 3, 4), (1, 4, 9), (2, 5, 7), (6, 0, 1)])
    records = Payments.of(ledger).records
    held = Neighbourhoods(7, lambda accounts: records[np.isin(records["source"], accounts)])

    reached = held.around(np.array([0]), WalkRule(3, 4 * HOUR)).records
    assert reached[["source", "target"]].tolist() == [(0, 1), (1, 2)]
