"""The case and the broker that this worker serves, as the environment names them."""

import logging
import os
from functools import cache
from pathlib import Path

from upline.errors import InputError
from upline.folder import CaseFolder
from upline.jobs.workspace import Address, Workspace
from upline.workers.broker import Broker

CASE = "UPLINE_CASE"
# Not under the `upline` logger, whose notices are kept with the job.
log = logging.getLogger("celery.upline")
log.setLevel(logging.INFO)


@cache
def workspace() -> Workspace:
    if path := os.environ.get(CASE):
        return Workspace(CaseFolder.open(Path(path)))
    uri, password = os.environ.get("NEO4J_URI"), os.environ.get("NEO4J_PASSWORD")
    if not (uri and password):
        raise InputError(f"A worker needs a case folder (CASE, or {CASE}), or NEO4J_URI and NEO4J_PASSWORD.")
    user, database = os.environ.get("NEO4J_USER", "neo4j"), os.environ.get("NEO4J_DATABASE", "neo4j")
    return Workspace(None, Address(uri, password, user, database))


@cache
def broker() -> Broker:
    return Broker.started(workspace().folder)
