"""Takes the graph from one set of holdings to the next. Loads, unloads and rulings all end here."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

import polars as pl

from upline.errors import UplineError
from upline.gds_jobs import adjusted_flow, net_flow
from upline.graph import blobs, labels, ledger_writes, state
from upline.graph.database import Graph, Transaction
from upline.jobs.evidence.holdings import Holdings
from upline.jobs.evidence.store import Store
from upline.jobs.rollback import FIRST_LOAD, JOURNAL, keep_journal, roll_back
from upline.jobs.settled import changing_evidence
from upline.loaders.matching.changes import Change, Edits, change
from upline.progress import stage


@contextmanager
def holding(store: Store) -> Iterator[tuple[Graph, Holdings]]:
    """The right to change the evidence, and what it now is."""
    with changing_evidence(store.workspace) as graph:
        yield graph, Holdings.read(graph, state.current(graph).settings)


def difference(
    store: Store, before: Holdings, after: Holdings, fresh: Mapping[str, pl.DataFrame] | None = None
) -> Change:
    """`fresh` has the postings of new files, by part."""
    with stage("Matching rows"):
        stored = [store.postings(store.workspace.graph, part) for part in sorted(before.parts)]
        parts = [*stored, *(postings.lazy() for postings in (fresh or {}).values())]
        return change(parts, before.context, after.context)


def apply(store: Store, graph: Graph, before: Holdings, after: Holdings, change: Change) -> None:
    """`after` is already accounted for."""
    note = keep_journal(graph, change) if before.files else FIRST_LOAD
    state.begin_load(graph, note)
    with undone_on_failure(graph, note):
        known = change.before.accounts.filter("has_statement")
        accounts = change.after.accounts.join(known, on=known.columns, how="anti", nulls_equal=True)
        ledger_writes.write_accounts(graph, accounts)
        if before.files:
            _edit(graph, change.edits())
        else:
            ledger_writes.add_transfers(graph, change.after.transfers)
            net_flow.derive_all(graph)
        labels.mark_known_roles(graph)
        finish(store, graph, before, after, change.after.idle_accounts(), change.alters_ledger)


def _edit(graph: Graph, edits: Edits) -> None:
    # In this order, no two edges are ever cited by one row when it is looked up.
    ledger_writes.remove_transfers(graph, edits.removed)
    ledger_writes.rewrite_transfers(graph, edits.rewritten, edits.details)
    ledger_writes.add_transfers(graph, edits.added)
    adjusted_flow.adjust(graph, edits.removed, edits.added)


def finish(
    store: Store,
    graph: Graph,
    before: Holdings,
    after: Holdings,
    perhaps_unused: list[str],
    altered: bool = True,
) -> None:
    """Commit a change whose transfers and net flows are written."""

    def commit(tx: Transaction) -> None:
        if perhaps_unused:
            ledger_writes.remove_unused_accounts(tx, perhaps_unused)
        after.write(tx, before)
        blobs.delete(tx, JOURNAL)
        state.save_settings(tx, after.settings)
        state.finish_load(tx, changed=altered)

    store.share(graph, after.parts - before.parts)
    graph.at_once(commit)
    store.forget_postings(keeping=after.parts)


@contextmanager
def undone_on_failure(graph: Graph, note: str) -> Iterator[None]:
    """If the database is gone or the command is interrupted, the next command rolls back instead."""
    try:
        yield
    except Exception:
        with suppress(UplineError):
            if state.current(graph).unfinished_load is not None:
                roll_back(graph, note)
        raise
