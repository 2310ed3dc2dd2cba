from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from upline.ledger.arrays import Ledger
from upline.ml.daily import STATISTICS, daily_statistics

ZONE = ZoneInfo("America/Sao_Paulo")
# The clocks there went back at midnight on 18 February 2018.
times = st.integers(0, 120).map(lambda hours: datetime(2018, 2, 15, tzinfo=UTC) + timedelta(hours=hours))
accounts = st.sampled_from("abcd")
transfers = st.lists(st.tuples(accounts, accounts, st.floats(0, 1e6), times), min_size=1, max_size=30)


def plain_statistic(rows, account, name):
    moment, _, quantity, direction = name.split("_")
    own, other = (1, 0) if direction == "in" else (0, 1)
    dated = [(row[3].astimezone(ZONE).toordinal(), row) for row in rows]
    series = []
    for day in range(min(dated)[0], max(dated)[0] + 1):
        today = [row for date, row in dated if date == day and row[own] == account]
        totals = {
            "amount": sum(row[2] for row in today),
            "transfers": len(today),
            "counterparties": len({row[other] for row in today}),
        }
        series.append(totals[quantity])
    if moment == "mean":
        return np.mean(series)
    return np.var(series, ddof=1) if len(series) > 1 else 0


@settings(max_examples=40, deadline=None, derandomize=True)
@given(transfers)
def test_statistics_follow_the_papers_equations(rows):
    frame = pl.DataFrame(rows, ["source", "target", "amount", "timestamp"], orient="row")
    ledger = Ledger.from_frame(frame, ZONE.key)
    statistics = daily_statistics(ledger)
    for name in STATISTICS:
        expected = [plain_statistic(rows, account, name) for account in ledger.accounts.ids]
        np.testing.assert_allclose(statistics[name], expected, rtol=1e-9, atol=1e-9)
