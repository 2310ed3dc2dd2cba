from dataclasses import dataclass
from pathlib import Path

import polars as pl
import pytest

from upline.simulation import Scenario, simulate


@dataclass
class Ring:
    early: Path
    late: Path
    labels: Path
    transfers: int


@pytest.fixture(scope="session")
def ring(tmp_path_factory):
    """A tiny simulated ring, with its transfers in two files."""
    folder = tmp_path_factory.mktemp("ring")
    simulated = simulate(Scenario("deposit", 1, accounts=120, transfers=1500, days=28, labelled=0.6))
    simulated.write_transfers(folder / "all.csv")
    rows = pl.read_csv(folder / "all.csv", infer_schema=False)
    rows.head(1200).write_csv(folder / "early.csv")
    rows.slice(1200).write_csv(folder / "late.csv")
    simulated.labels.write_csv(folder / "labels.csv")
    return Ring(folder / "early.csv", folder / "late.csv", folder / "labels.csv", len(rows))


@pytest.fixture(scope="module")
def quick(environment):
    """Short leases, and no broker of the developer's own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("UPLINE_LEASE_SECONDS", "4")
        for name in "UPLINE_BROKER", "CELERY_BROKER_URL", "REDIS_PASSWORD", "UPLINE_CASE", "NEO4J_URI":
            patch.delenv(name, raising=False)
        yield patch
