"""The ordered transfers with their balances, kept in the case so that traces and charts needn't read them.

The copy is only ever a function of one revision of the graph, and can be deleted at any time.
"""

import shutil
import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from upline.errors import CaseError
from upline.graph import state
from upline.graph.database import Graph
from upline.graph.ledger_reads import Columns, StoredAccounts, read_accounts, read_ledger
from upline.graph.state import State
from upline.graph.trails import statement_days
from upline.graph.views.exact_amounts import large_amounts
from upline.jobs.workspace import Workspace
from upline.ledger.arrays import Ledger
from upline.reports.saving import saved_as
from upline.tracing.sight import unseen_ends

SHAPE = 3  # raise it when the columns or their meaning change
COLUMNS = "source", "target", "time", "amount", "currency"
_FROM_STATEMENTS: Columns = {
    "source_balance": ("coalesce(t.source_balance, NaN)", np.float64),
    "target_balance": ("coalesce(t.target_balance, NaN)", np.float64),
    "one_row": ("t.other_rows IS NULL", np.bool_),
}
_READING = threading.Lock()  # a second page waits for the first one's read, and doesn't repeat it


def full_ledger(workspace: Workspace, graph: Graph, seen: State) -> Ledger:
    accounts = read_accounts(graph)
    if not accounts.payments.any():
        raise CaseError("The case holds no transfers yet. Add some with `upline load`.")
    if workspace.folder is None:
        return _read(graph, accounts, seen)
    path = (
        workspace.folder.path / "cache/ledger" / f"{SHAPE}-{seen.case_id}-{seen.revision}-{seen.loads_begun}"
    )
    with _READING:
        with suppress(OSError, ValueError, EOFError, KeyError):
            return _opened(path, accounts, seen)
        ledger = _read(graph, accounts, seen)
        if state.current(graph) == seen:
            with suppress(OSError):  # a full disk only costs the next trace some seconds
                _keep(ledger, path)
        return ledger


def _read(graph: Graph, accounts: StoredAccounts, seen: State) -> Ledger:
    wanted = {**large_amounts(graph), **(_FROM_STATEMENTS if accounts.has_statement.any() else {})}
    ledger = read_ledger(graph, accounts, seen.settings, wanted)
    return replace(ledger, details={**ledger.details, **unseen_ends(ledger, statement_days(graph))})


def _keep(ledger: Ledger, path: Path) -> None:
    shutil.rmtree(path.parent, ignore_errors=True)
    columns = {name: getattr(ledger, name) for name in COLUMNS} | dict(ledger.details)
    with saved_as(path) as scratch:
        scratch.mkdir()
        for name, column in (columns | {"currencies": np.array(ledger.currencies)}).items():
            np.save(scratch / name, column)
        (scratch / "names.txt").write_text(" ".join(columns))


def _opened(path: Path, accounts: StoredAccounts, seen: State) -> Ledger:
    # Mapped copy-on-write, since numba would compile everything again for read-only arrays.
    names = (path / "names.txt").read_text().split()
    details = {name: np.asarray(np.load(path / f"{name}.npy", mmap_mode="c")) for name in names}
    source, target, time, amount, currency = (details.pop(name) for name in COLUMNS)
    currencies = tuple(np.load(path / "currencies.npy").tolist())
    zone, rates = seen.settings.timezone or "UTC", seen.settings.rates
    return Ledger(accounts, source, target, time, amount, currency, currencies, zone, rates, details)
