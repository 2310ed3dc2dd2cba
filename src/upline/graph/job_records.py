"""The record of each queued job: what was asked, how far it is, and how it ended."""

import json
from typing import Any

from upline.errors import UplineError
from upline.graph import blobs, leases
from upline.graph.database import Graph, Row, Transaction

SUCCEEDED, FAILED, CANCELLED = ENDED = "succeeded", "failed", "cancelled"
COLUMNS = (
    *("id", "task", "state", "stage", "progress", "author", "submitted", "finished", "attempts", "error"),
    *("worker", "arguments", "result", "notices"),
)
# Whoever changes a job or its steps takes this lock first.
LOCKED = "MATCH (j:Job {id: $id}) SET j.id = $id WITH j"
WITH_STEPS = """RETURN j {.*, quiet: (timestamp() - j.touched) / 1000.0} AS job,
[(j)-[:HAS_STEP]->(s) WHERE s.token IS NOT NULL | s {.*, live: s.until > timestamp()}] AS steps"""


class JobError(UplineError):
    """A queued job failed or was cancelled."""


def add(graph: Graph, id: str, task: str, arguments: Row, message: str) -> None:
    """Does nothing for a job that is known. `message` is what Celery needs to send the job again."""
    given = json.dumps({name: value for name, value in arguments.items() if name != "author"}, default=str)
    graph.write(
        """MATCH (c:UplineCase) SET c.key = 'case' WITH c MERGE (j:Job {id: $id})
        ON CREATE SET j += $job, j.submitted = datetime(), j.touched = timestamp(), j.attempts = 1""",
        id=id,
        job={"task": task, "arguments": given, "author": str(arguments["author"]), "message": message},
    )


def end(tx: Transaction, id: str, outcome: str, result: Any = None, error: str | None = None) -> None:
    """The first ending stands. What the job's pieces left goes with it."""
    tx.run(
        f"""{LOCKED} WHERE j.outcome IS NULL
        SET j += $ending, j.finished = datetime(), j.touched = timestamp()
        WITH j MATCH (j)-[:HAS_STEP]->(s) DETACH DELETE s""",
        id=id,
        ending={"outcome": outcome, "result": json.dumps(result), "error": error},
    )
    blobs.delete(tx, blob_name(id, ""))


def blob_name(id: str, key: str) -> str:
    return f"job/{id.encode().hex()}/{key}"  # a plain client's id could hold a slash


def ask_to_cancel(graph: Graph, id: str, author: str) -> None:
    """A job that nobody is working on ends here. Any other ends when its worker next looks."""

    def cancel(tx: Transaction) -> None:
        found = tx.run(
            f"{LOCKED} WHERE j.outcome IS NULL SET j.cancelled_by = $author {WITH_STEPS}",
            id=id,
            author=author,
        )
        if found and not any(map(leases.is_held, found[0]["steps"])):
            end(tx, id, CANCELLED)

    graph.at_once(cancel)


def undelivered(graph: Graph, id: str | None = None) -> list[Row]:
    """Jobs whose ending Celery hasn't passed on yet, each as `job` with the `steps` that are claimed."""
    return graph.read(
        f"MATCH (j:Job) WHERE j.message IS NOT NULL AND j.id = coalesce($id, j.id) {WITH_STEPS}", id=id
    )


def mark_delivered(graph: Graph, id: str) -> None:
    graph.write(f"{LOCKED} WHERE j.outcome IS NOT NULL SET j.message = null", id=id)


def touch(graph: Graph, id: str, last_touched: int) -> bool:
    """True for only one of those who saw the job at `last_touched`."""
    query = f"{LOCKED} WHERE j.touched = $then SET j.touched = timestamp() RETURN 1"
    return bool(graph.write(query, id=id, then=last_touched))


def case_id(graph: Graph) -> str | None:
    """Takes no lock, unlike reading the case's state."""
    return graph.read("OPTIONAL MATCH (c:UplineCase) RETURN c.id AS id")[0]["id"]


def find(graph: Graph, id: str) -> Row | None:
    found = graph.read(f"MATCH (j:Job {{id: $id}}) {WITH_STEPS}", id=id)
    return _shown(**found[0]) if found else None


def newest_first(graph: Graph) -> list[Row]:
    return [_shown(**row) for row in graph.read(f"MATCH (j:Job) {WITH_STEPS} ORDER BY j.submitted DESC")]


def _shown(job: Row, steps: list[Row]) -> Row:
    state = _state(job, is_worked_on=any(map(leases.is_held, steps)))
    shown = {name: job.get(name) for name in COLUMNS} | {"state": state, "notices": job.get("notices", [])}
    shown |= {name: json.loads(job.get(name, "null")) for name in ("arguments", "result")}
    shown |= {name: job[name].to_native() for name in ("submitted", "finished") if name in job}
    if state == CANCELLED:
        shown["error"] = f"Cancelled by {job['cancelled_by']}."
    return shown | ({"stage": None, "progress": 1.0} if state == SUCCEEDED else {})


def _state(job: Row, is_worked_on: bool) -> str:
    """Never stored, so a job can't stay "running" after its worker has died."""
    if "outcome" in job:
        return job["outcome"]
    if "cancelled_by" in job:
        return "cancelling" if is_worked_on else CANCELLED
    return "running" if is_worked_on else "queued"
