"""The pieces of a job on workers. Their results pass through Neo4j, and go when the job ends."""

import hashlib
import json
import threading
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from upline import settings
from upline.errors import InputError
from upline.graph import blobs, job_records, leases, state
from upline.graph.database import Graph
from upline.graph.shelf import pack, unpack
from upline.graph.state import State
from upline.jobs.pieces import PIECES, Call, Piece, View, piece_name
from upline.jobs.settled import settled
from upline.jobs.workspace import Workspace
from upline.ml.inputs import Arrays

_views: dict[tuple, View] = {}


class PiecesWanted(BaseException):
    """Leaves the job's function until its pieces are done. Not an `Exception`, which a job may catch."""

    def __init__(self, title: str, total: int, missing: list[Call]) -> None:
        self.title, self.total, self.missing = title, total, missing


def gather(job: str, view: View, title: str, function: Piece, calls: Sequence[Call]) -> list[Arrays]:
    """What `spread` does on a worker."""
    orders = [{"function": piece_name(function), "call": call, "basis": _basis(view.state)} for call in calls]
    names = [job_records.blob_name(job, key_of(order)) for order in orders]
    found = blobs.get_many(view.graph, names)
    missing = {name: order for name, order in zip(names, orders, strict=True) if name not in found}
    if missing:
        raise PiecesWanted(title, len(set(names)), list(missing.values()))
    return [unpack(found[name]) for name in names]


def key_of(order: Call) -> str:
    return hashlib.sha256(json.dumps(order, sort_keys=True).encode()).hexdigest()[:24]


def carry_out(workspace: Workspace, order: Call) -> bytes | None:
    """None if the transfers or labels have changed since the piece was ordered."""
    function, seen, graph = _piece_named(order["function"]), settled(workspace), workspace.graph

    def still_holds() -> bool:
        return _basis(state.current(graph)) == order["basis"]

    try:
        content = pack(function(_view(graph, seen), **order["call"])) if still_holds() else None
    except Exception:
        # What a load changes under a reader can make it fail.
        if still_holds():
            raise
        return None
    return content if still_holds() else None


def _basis(seen: State) -> str:
    return f"{seen.case_id}.{seen.revision}.{seen.loads_begun}.{seen.label_revision}"


def _view(graph: Graph, seen: State) -> View:
    key = _basis(seen), graph.driver
    if (view := _views.get(key)) is None:
        _views.clear()
        view = _views[key] = View(graph, seen)
        view.case.turn = lambda name: leases.hold(graph, f"kept/{name}")
        # An idle worker gives the memory back.
        forgetting = threading.Timer(20 * settings.lease_seconds(), _views.pop, (key, None))
        forgetting.daemon = True
        forgetting.start()
    return view


def _piece_named(name: str) -> Piece:
    """Only Upline's own pieces, whatever a message names."""
    module = name.partition(":")[0]
    if module.startswith("upline.jobs."):
        with suppress(ImportError):
            import_module(module)
    if name not in PIECES:
        raise InputError(f"This worker knows no piece {name!r}. Run the same Upline on all workers.")
    return PIECES[name]
