"""Refuses work that this machine's memory can't hold, before anything is written."""

import os
from collections.abc import Iterable
from pathlib import Path

from upline import settings
from upline.errors import CaseError
from upline.servers.neo4j import heap_bytes

# Peak bytes, from cases of up to 39 million transfers and 137,000 accounts.
AT_REST = 500e6
LOADING_A_BYTE = 3
LOADING_A_ROW = 200
ANALYSING_A_TRANSFER = 130
ANALYSING_AN_ACCOUNT = 6_000
# A case's own Neo4j may take the rest.
OUR_SHARE = 2 / 3
# A run is published in one transaction, which that Neo4j holds in its heap.
HEAP_AN_ACCOUNT = 10_000
_OR_ELSE = "use a larger machine, or raise UPLINE_MEMORY_GB. The case is unchanged."


def require_room_for_files(given: Iterable[object]) -> None:
    paths = [Path(item) for item in given if isinstance(item, str | os.PathLike)]
    size = sum(file.stat().st_size for path in paths for file in (path, *path.rglob("*")) if file.is_file())
    _require(size * LOADING_A_BYTE, f"Loading {size / 1e9:.2f} GB of files at once", "Load fewer at a time")


def require_room_for_rows(rows: int) -> None:
    """A packed file shows its size only as it is read."""
    _require(rows * LOADING_A_ROW, f"Loading {rows:,} rows at once", "Load fewer at a time")


def require_room_to_analyse(accounts: int, transfers: int) -> None:
    work = f"Analysing {transfers:,} transfers among {accounts:,} accounts"
    _require(_analysing(accounts, transfers), work, "Use fewer files")


def require_heap_to_publish(accounts: int) -> None:
    """In a case's own Neo4j."""
    if (needed := accounts * HEAP_AN_ACCOUNT) > heap_bytes():
        raise CaseError(
            f"Writing the roles of {accounts:,} accounts needs {needed / 2**30:.1f} GB of memory for Neo4j, "
            f"which gets {heap_bytes() / 2**30:.1f} GB, a quarter of Upline's. Use fewer files, {_OR_ELSE}"
        )


def has_room_to_analyse_while_loading(accounts: int, transfers: int) -> bool:
    return _in_all(transfers * LOADING_A_ROW + _analysing(accounts, transfers)) <= settings.memory_bytes()


def _analysing(accounts: int, transfers: int) -> float:
    return transfers * ANALYSING_A_TRANSFER + accounts * ANALYSING_AN_ACCOUNT


def _in_all(needed: float) -> float:
    return (AT_REST + needed) / OUR_SHARE


def _require(needed: float, work: str, remedy: str) -> None:
    needed, memory = _in_all(needed), settings.memory_bytes()
    if needed > memory:
        raise CaseError(
            f"{work} needs about {needed / 2**30:.1f} GB of memory, and Upline has {memory / 2**30:.1f} GB "
            f"here. {remedy}, {_OR_ELSE}"
        )
