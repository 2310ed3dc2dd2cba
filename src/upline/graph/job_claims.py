"""A worker's lease on one step of a job. Messages may come twice or never; the claim decides who works."""

import secrets
from dataclasses import dataclass
from typing import Any, cast

from upline import settings
from upline.graph import blobs, job_records, leases
from upline.graph.database import Graph, Row, Transaction
from upline.graph.job_records import CANCELLED, FAILED, LOCKED, JobError

WHOLE = "whole"  # the step that runs the job's own function; the others are its pieces
ATTEMPTS = 3
_STEP = f"{LOCKED} MATCH (j)-[:HAS_STEP]->(s {{key: $key}})"


class StoppedError(JobError):
    """The job was cancelled, or its step was given to another worker."""


@dataclass(frozen=True)
class Claim:
    job: str
    key: str
    token: str

    def renew(self, tx: Transaction, shown: Row | None = None) -> None:
        """Raises unless the work is still wanted. As a guard, it keeps a stalled worker from writing."""
        change = "SET s.until = timestamp() + $seconds * 1000, j += $shown"
        job = self._change(tx, change, seconds=settings.lease_seconds(), shown=shown or {})
        if job is None or "cancelled_by" in job:
            raise StoppedError("The job was cancelled, or another worker took it over.")

    def report(self, graph: Graph, shown: Row) -> None:
        """Renews in one statement that commits itself, so a machine that freezes leaves no lock held."""
        with graph.session() as session:
            self.renew(Transaction(cast(Any, session)), shown)

    def note(self, tx: Transaction, notices: list[str]) -> None:
        known = "coalesce(j.notices, [])"
        self._change(tx, f"SET j.notices = {known} + [n IN $all WHERE NOT n IN {known}]", all=notices)

    def release(self, tx: Transaction, shown: Row | None = None) -> Row | None:
        """The job, unless the claim was lost."""
        return self._change(tx, "SET s.token = null, j.touched = timestamp(), j += $shown", shown=shown or {})

    def hand_in(self, tx: Transaction, content: bytes) -> None:
        """A piece's result."""
        if job := self.release(tx):
            blobs.put(tx, job_records.blob_name(self.job, self.key), content)
            progress = min(job.get("progress", 0) + 1 / job["pieces"], 1.0)
            tx.run(f"{LOCKED} SET j.progress = $progress", id=self.job, progress=progress)

    def succeed(self, tx: Transaction, result: Any) -> None:
        if self.release(tx):
            job_records.end(tx, self.job, job_records.SUCCEEDED, result)

    def fail(self, tx: Transaction, error: str) -> None:
        if (job := self.release(tx)) and not _ends_as_cancelled(tx, job):
            job_records.end(tx, self.job, FAILED, error=error)

    def abandon(self, tx: Transaction, cause: str) -> None:
        """As if the worker had died, so that the step is tried again."""
        self._change(tx, "SET s.until = 0, s.cause = $cause", cause=cause)

    def _change(self, tx: Transaction, change: str, **parameters: Any) -> Row | None:
        query = f"{_STEP} WHERE s.token = $token {change} RETURN properties(j) AS job"
        found = tx.run(query, id=self.job, key=self.key, token=self.token, **parameters)
        return found[0]["job"] if found else None


def take(graph: Graph, id: str, key: str, worker: str, message: str) -> Claim | None:
    """None if the job has ended, or another worker is at this step. `message` can send the step again."""
    claim = Claim(id, key, secrets.token_hex(8))

    def work(tx: Transaction) -> Claim | None:
        found = tx.run(
            f"""{LOCKED} WHERE j.outcome IS NULL MERGE (j)-[:HAS_STEP]->(s:JobStep {{key: $key}})
            ON CREATE SET s.attempts = 1
            RETURN properties(j) AS job,
            s {{.*, live: s.token IS NOT NULL AND s.until > timestamp()}} AS step""",
            id=id,
            key=key,
        )
        if not found or leases.is_held(step := found[0]["step"]) or _ends_as_cancelled(tx, found[0]["job"]):
            return None
        attempts = step["attempts"] + ("token" in step)
        if attempts > ATTEMPTS:
            job_records.end(tx, id, FAILED, error=_given_up(step))
            return None
        tx.run(
            f"""{_STEP} SET s += $step, j.worker = $step.worker,
            j.attempts = CASE WHEN j.attempts > $step.attempts THEN j.attempts ELSE $step.attempts END""",
            id=id,
            key=key,
            step=leases.holder(claim.token)
            | {"worker": worker, "message": message, "attempts": attempts, "cause": None},
        )
        claim.renew(tx)
        return claim

    return graph.at_once(work)


def _ends_as_cancelled(tx: Transaction, job: Row) -> bool:
    if "cancelled_by" in job:
        job_records.end(tx, job["id"], CANCELLED)
    return "cancelled_by" in job


def _given_up(step: Row) -> str:
    died = f"The worker {step['worker']} died or lost Neo4j. See its log, and whether it ran out of memory."
    return f"Given up after {ATTEMPTS} attempts. {step.get('cause', died)}"
