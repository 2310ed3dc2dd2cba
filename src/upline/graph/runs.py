"""Runs, and the roles that they write on the accounts."""

import json
from typing import Any

from upline.errors import CaseError
from upline.graph import blobs, reasons, state
from upline.graph.database import Graph, Row, Transaction
from upline.graph.state import State

BATCH = 25_000
CHANGED = "The transfers changed during the analysis. Run it again."


def publish(
    graph: Graph,
    seen: State,
    run: Row,
    nodes: list[int],
    properties: dict[str, list[Any]],
    packed_reasons: dict[str, bytes] | None = None,
) -> None:
    """Make `run` the current one, with a value of each property for each node, in one transaction."""
    assignments = ", ".join(f"{name}: ${name}[i]" for name in properties)

    def write(tx: Transaction) -> None:
        for start in range(0, len(nodes), BATCH):
            tx.run(
                f"""UNWIND range(0, size($nodes) - 1) AS i MATCH (a:Account) WHERE id(a) = $nodes[i]
                WITH a, i, a.predicted_role AS before
                SET a += {{run_id: $run, previous_role: before, {assignments}}}""",
                run=run["id"],
                nodes=nodes[start : start + BATCH],
                **{name: values[start : start + BATCH] for name, values in properties.items()},
            )
        blobs.delete(tx, reasons.PREFIX)
        for name, content in (packed_reasons or {}).items():
            blobs.put(tx, name, content)
        # Last, since readers wait from here until the commit.
        if not state.locked(tx).has_transfers_of(seen):
            raise CaseError(CHANGED)
        tx.run(
            """MATCH (c:UplineCase) WITH c, c.run_id AS previous SET c.run_id = $run.id
            MERGE (r:Run {id: $run.id}) SET r += $run, r.at = datetime(), r.previous = previous""",
            run=run | {"revision": seen.revision, "label_revision": seen.label_revision},
        )

    graph.at_once(write)


def current_run(graph: Graph) -> Row | None:
    """Its stored properties, with `details` unpacked among them, and `stale`."""
    found = graph.read(
        """MATCH (c:UplineCase) MATCH (r:Run {id: c.run_id})
        RETURN r {.*, at: toString(r.at),
                  stale: r.revision < c.revision OR r.label_revision < c.label_revision}"""
    )
    run = found[0]["r"] if found else None
    return run and json.loads(run.pop("details")) | run


def required_run(graph: Graph) -> Row:
    if (run := current_run(graph)) is None:
        raise CaseError("The case hasn't been analysed yet. Run `upline analyse` first.")
    return run


def roles_of(graph: Graph, account: str) -> Row:
    fields = ".name, .kind, .known_role, .predicted_role, .likeliest_role, .role_score, .role_scores"
    return graph.read(f"MATCH (a:Account {{id: $id}}) RETURN a {{{fields}}} AS a", id=account)[0]["a"]
