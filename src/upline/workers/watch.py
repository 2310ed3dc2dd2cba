"""Runs in every worker: says that it listens, and sends again whatever a crash has left behind."""

import threading
from collections.abc import Callable
from contextlib import suppress

from upline import settings
from upline.errors import ServerError
from upline.graph import job_records, leases
from upline.graph.database import Graph, Row
from upline.workers import messages, site
from upline.workers.broker import Broker
from upline.workers.site import log


class Watch:
    def __init__(self, worker: str, case_id: str | None) -> None:
        self.worker, self.case_id = worker, case_id
        self._ended = threading.Event()

    def start(self) -> None:
        # Apart, so that a worker which waits for Neo4j to recover still counts as listening.
        for duty in self._announce, self._sweep:
            threading.Thread(target=self._repeat, args=[duty], daemon=True).start()

    def stop(self) -> None:
        self._ended.set()
        with suppress(ServerError):
            site.broker().withdraw(self.worker)

    def _repeat(self, duty: Callable[[], None]) -> None:
        while not self._ended.is_set():
            try:
                duty()
            except Exception as error:  # whatever it was, the watch must go on
                log.warning("%s", error, exc_info=not isinstance(error, ServerError))
            self._ended.wait(settings.lease_seconds() / 6)

    def _announce(self) -> None:
        broker, folder = site.broker(), site.workspace().folder
        if broker.server:
            broker.server.start()
        about = {"case": self.case_id, "folder": folder and str(folder.path), "cores": settings.cores()}
        broker.announce(self.worker, about)

    def _sweep(self) -> None:
        graph = site.workspace().graph
        self.case_id = job_records.case_id(graph)
        send_lost(graph, site.broker())


def send_lost(graph: Graph, broker: Broker) -> None:
    quiet = [
        row for row in job_records.undelivered(graph) if row["job"]["quiet"] > settings.lease_seconds() / 3
    ]
    waiting = broker.waiting() if quiet else ""
    for row in quiet:
        lost = _lost_messages(row["job"], row["steps"], waiting)
        if lost and job_records.touch(graph, row["job"]["id"], row["job"]["touched"]):
            log.warning("Job %s: sending it again", row["job"]["id"])
            for message in lost:
                messages.send(broker, message)


def _lost_messages(job: Row, steps: list[Row], waiting: str) -> list[str]:
    """Those of the steps whose workers died, or else the job's own if no trace of it is in the queue."""
    if steps:
        orphaned = [step["message"] for step in steps if not leases.is_held(step)]
        return [message for message in orphaned if messages.id_of(message) not in waiting]
    return [] if job["id"] in waiting else [job["message"]]
