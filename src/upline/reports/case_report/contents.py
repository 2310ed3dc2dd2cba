"""Everything that a report says, sorted by how it is known."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import pandas as pd

from upline.graph.database import Row
from upline.graph.views.scenes import Scene


@dataclass(frozen=True)
class Facts:
    """What the files show."""

    files: pd.DataFrame
    exclusions: pd.DataFrame
    doubts: pd.DataFrame
    turnover: pd.DataFrame  # this and the next two are about the accounts with a dossier
    counterparties: pd.DataFrame
    transfers: pd.DataFrame


@dataclass(frozen=True)
class Findings:
    """What people have recorded, and not replaced since."""

    labels: pd.DataFrame
    notes: pd.DataFrame
    rulings: pd.DataFrame


@dataclass(frozen=True)
class Predictions:
    """What the current run infers."""

    suspects: pd.DataFrame
    accuracy: pd.DataFrame
    reasons: pd.DataFrame  # this and the next two are about the accounts with a dossier
    uplines: pd.DataFrame
    charges: pd.DataFrame


@dataclass(frozen=True)
class Contents:
    case: str
    author: str
    written: datetime
    summary: dict[str, Any]
    dossiers: list[Row]  # the accounts' profiles
    charts: list[Scene]  # one for each currency
    role_flows: pd.DataFrame
    facts: Facts
    findings: Findings
    predictions: Predictions | None
