import pandas as pd
import pytest


@pytest.fixture(scope="session")
def transfer_list():
    """Rows of (source, target, amount[, currency]) as a frame, a minute apart."""

    def make(rows):
        table = pd.DataFrame(
            [(*row, "EUR")[:4] for row in rows], columns=["source", "target", "amount", "currency"]
        )
        times = pd.date_range("2024-03-01", periods=len(rows), freq="min", tz="UTC")
        return table.assign(amount=table["amount"].map(str), timestamp=times)

    return make
