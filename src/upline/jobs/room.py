"""Refuses work that this machine's memory can't hold, before anything is written."""

import os
from collections.abc import Iterable
from pathlib import Path

from upline import settings
from upline.errors import CaseError

# Rough peak bytes, from cases of up to 4 million transfers.
AT_REST = 500e6
LOADING_A_BYTE = 3
LOADING_A_ROW = 200
ANALYSING_A_TRANSFER = 130
ANALYSING_AN_ACCOUNT = 6_000
# A case's own Neo4j may take the rest.
OUR_SHARE = 0.75


def require_room_for_files(given: Iterable[object]) -> None:
    paths = [Path(item) for item in given if isinstance(item, str | os.PathLike)]
    size = sum(file.stat().st_size for path in paths for file in (path, *path.rglob("*")) if file.is_file())
    _require(size * LOADING_A_BYTE, f"Loading {size / 1e9:.2f} GB of files at once", "Load fewer at a time")


def require_room_for_rows(rows: int) -> None:
    """A packed file shows its size only as it is read."""
    _require(rows * LOADING_A_ROW, f"Loading {rows:,} rows at once", "Load fewer at a time")


def require_room_to_analyse(accounts: int, transfers: int) -> None:
    needed = transfers * ANALYSING_A_TRANSFER + accounts * ANALYSING_AN_ACCOUNT
    _require(needed, f"Analysing {transfers:,} transfers among {accounts:,} accounts", "Unload some files")


def _require(needed: float, work: str, remedy: str) -> None:
    needed, memory = (AT_REST + needed) / OUR_SHARE, settings.memory_bytes()
    if needed > memory:
        raise CaseError(
            f"{work} needs about {needed / 2**30:.1f} GB of memory, and Upline has {memory / 2**30:.1f} GB "
            f"here. {remedy}, use a larger machine, or raise UPLINE_MEMORY_GB. The case is unchanged."
        )
