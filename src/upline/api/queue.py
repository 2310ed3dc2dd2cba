"""Sending jobs to workers, and following them."""

import logging
import uuid
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any

from upline.api.base import CaseBase
from upline.errors import InputError, ServerError
from upline.graph import job_records
from upline.graph.database import Row
from upline.graph.job_records import SUCCEEDED, JobError
from upline.workers.broker import Broker
from upline.workers.following import NO_WORKER, follow

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("upline")


class Queueing(CaseBase):
    @property
    def has_broker(self) -> bool:
        """Whether UPLINE_BROKER is set, or the case's own Redis is running."""
        return Broker.found(self._workspace.folder) is not None

    def submit(self, task: str, /, **arguments: Any) -> str:
        """Queue one of the tasks in docs/workers.md. Returns the job's id."""
        from upline.workers import catalogue, messages

        task = task.removeprefix(catalogue.PREFIX)
        id, sent = str(uuid.uuid4()), catalogue.checked(task, {"author": self.author} | arguments).as_sent()
        message = messages.new(catalogue.PREFIX + task, id, sent)
        with closing(Broker.started(self._workspace.folder)) as broker:
            listening = self._listening(broker)
            job_records.add(self._workspace.graph, id, task, sent, message)
            # If Redis fails just now, a worker finds the job in Neo4j.
            with suppress(ServerError):
                messages.send(broker, message)
        if not listening:
            log.warning(NO_WORKER.format(id))
        return id

    def jobs(self) -> "pd.DataFrame":
        """Every job that was queued, by anyone, newest first."""
        import pandas as pd

        return pd.DataFrame(
            job_records.newest_first(self._workspace.graph), columns=list(job_records.COLUMNS)
        )

    def job(self, id: str) -> dict[str, Any]:
        """One row of `jobs`."""
        if job := job_records.find(self._workspace.graph, id):
            return job
        raise InputError(f"This case has no job {id!r}. `upline jobs` lists them.")

    def wait(self, id: str, timeout: float | None = None) -> Any:
        """The job's result. Raises `JobError` if it failed or was cancelled, or if no worker listens."""
        follow(lambda: self.job(id), lambda: bool(self._listeners()), timeout)
        job = self.job(id)
        for notice in job["notices"]:
            log.info("%s", notice)
        if job["state"] != SUCCEEDED:
            raise JobError(f"Job {id} didn't succeed. {job['error']}")
        return job["result"]

    def cancel(self, id: str) -> dict[str, Any]:
        """The job writes nothing more, and its worker leaves it at the next step. Returns the job."""
        job_records.ask_to_cancel(self._workspace.graph, id, self.author)
        return self.job(id)

    def workers(self) -> "pd.DataFrame":
        """The workers that are listening for this case's jobs."""
        import pandas as pd

        return pd.DataFrame(self._listeners(), columns=["name", "folder", "cores"])

    def _listeners(self) -> list[Row]:
        if not (broker := Broker.found(self._workspace.folder)):
            return []
        with closing(broker):
            return self._listening(broker)

    def _listening(self, broker: Broker) -> list[Row]:
        workers = broker.workers()
        case_id = job_records.case_id(self._workspace.graph)
        return [worker for worker in workers if worker["case"] == case_id]
