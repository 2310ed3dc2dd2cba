"""Waits for a queued job, showing its stages as if it ran here. It gives up rather than hang."""

import math
import time
from collections.abc import Callable, Iterator
from itertools import groupby

from upline import settings
from upline.errors import ServerError
from upline.graph.database import Row
from upline.graph.job_records import ENDED, JobError
from upline.progress import stage

NO_WORKER = "No worker of this case is listening, so job {} stays queued. Start one with `upline worker`."
SECONDS_BETWEEN_LOOKS = 0.2


def follow(look: Callable[[], Row], anyone_listens: Callable[[], bool], timeout: float | None) -> None:
    looks = _until_ended(look, anyone_listens, time.monotonic() + (math.inf if timeout is None else timeout))
    for name, sightings in groupby(looks, _stage_of):
        shown = 0.0
        with stage(name, 1) as advance:
            for job in sightings:
                advance((job["progress"] or 0) - shown)
                shown = job["progress"] or 0


def _stage_of(job: Row) -> str:
    return job["stage"] or ("Waiting for a worker" if job["state"] == "queued" else "Working")


def _until_ended(
    look: Callable[[], Row], anyone_listens: Callable[[], bool], deadline: float
) -> Iterator[Row]:
    """A worker or a server may be just starting, so trouble has to last a while to count."""
    patience, last_well = settings.lease_seconds() / 3, time.monotonic()
    while True:
        unwell = time.monotonic() - last_well
        try:
            if (job := look())["state"] in ENDED:
                return
            if job["state"] != "queued" or (unwell > patience / 4 and anyone_listens()):
                last_well = time.monotonic()
            elif unwell > patience:
                raise JobError(NO_WORKER.format(job["id"]))
        except ServerError:
            if unwell > patience:
                raise
        else:
            if time.monotonic() > deadline:
                raise JobError(f"Job {job['id']} is still {job['state']}, and the time to wait is over.")
            yield job
        time.sleep(SECONDS_BETWEEN_LOOKS)
