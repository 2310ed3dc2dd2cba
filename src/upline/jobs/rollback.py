"""Undoes a change of evidence that was killed. It needs nothing but Neo4j, and can itself be run again."""

import logging

import polars as pl

from upline.gds_jobs import net_flow
from upline.graph import blobs, labels, ledger_writes, state
from upline.graph.database import Graph, Transaction
from upline.jobs.evidence.store import as_bytes, from_bytes
from upline.loaders.matching.changes import Change

# The notes that a load leaves: the case was empty before, or the journal says what it held.
FIRST_LOAD, JOURNALLED = "first", "journalled"
IMPORTED = "imported"  # the case held nothing at all, so any labels came with the load
NET_FLOWS = "net flows"  # only they were being made afresh
JOURNAL = "evidence/journal/"
_CITATION = ["source", "target", "file", "row"]

log = logging.getLogger("upline")


def keep_journal(graph: Graph, change: Change) -> str:
    """Record what the change will overwrite. Returns the note for `begin_load`."""
    frames = {
        "removed": change.before.transfers,
        "added": change.after.transfers.select(_CITATION),
        "accounts": change.before.accounts,
    }
    contents = {JOURNAL + name: as_bytes(frame) for name, frame in frames.items()}

    def put_all(tx: Transaction) -> None:
        for name, content in contents.items():
            blobs.put(tx, name, content)

    graph.at_once(put_all)
    return JOURNALLED


def roll_back(graph: Graph, note: str) -> None:
    log.warning("An earlier change of the evidence didn't finish, and is being rolled back.")
    if note == NET_FLOWS:
        return redo_net_flows(graph)
    if note == JOURNALLED:
        ids = _restore(graph)
    else:
        ids = []
        ledger_writes.remove_ledger(graph)

    def commit(tx: Transaction) -> None:
        ledger_writes.remove_unused_accounts(tx, ids)
        if note == IMPORTED:
            labels.remove_all(tx)
        blobs.delete(tx, JOURNAL)
        state.finish_load(tx, changed=False)

    graph.at_once(commit)


def redo_net_flows(graph: Graph) -> None:
    net_flow.derive_all(graph)
    graph.at_once(lambda tx: state.finish_load(tx, changed=False))


def _restore(graph: Graph) -> list[str]:
    """Returns the accounts that the change touched."""
    names = [JOURNAL + name for name in ("removed", "added", "accounts")]
    journal = blobs.get_many(graph, names)
    removed, added, accounts = (from_bytes(journal[name]) for name in names)
    touched = pl.concat([added, removed.select(_CITATION)])
    ledger_writes.remove_transfers(graph, touched)
    ledger_writes.write_accounts(graph, accounts)
    ledger_writes.add_transfers(graph, removed)
    net_flow.derive_between(graph, touched.select("source", "target").unique().rows())
    labels.mark_known_roles(graph)
    return accounts["id"].to_list()
