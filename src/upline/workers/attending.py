"""While a worker is at a step: renews its claim, reports progress, and stops it when it isn't wanted."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from upline import settings
from upline.errors import ServerError
from upline.graph.database import Graph, Row
from upline.graph.job_claims import WHOLE, Claim, StoppedError
from upline.jobs.workspace import Workspace
from upline.progress import Advance, watched_by

MOST_NOTICES = 100


class ClaimedWorkspace(Workspace):
    """Its writes fail once the job is cancelled, or the claim has gone to another worker."""

    def __init__(self, shared: Workspace, claim: Claim) -> None:
        super().__init__(shared.folder, shared.address)
        self._shared, self._claim, self.server = shared, claim, shared.server

    @property
    def graph(self) -> Graph:
        return self._shared.graph.guarded_by(self._claim.renew)


@dataclass(eq=False)
class _Stage:
    name: str
    total: float | None
    done: float = 0


class _Attendant(logging.Handler):
    def __init__(self, workspace: Workspace, claim: Claim) -> None:
        super().__init__(logging.INFO)
        self.workspace, self.claim = workspace, claim
        self.stages: list[_Stage] = []
        self.notices: list[str] = []
        self.finished = threading.Event()
        self._stopped: StoppedError | None = None
        self._own_thread = threading.current_thread()

    def emit(self, record: logging.LogRecord) -> None:
        if len(self.notices) < MOST_NOTICES and record.getMessage() not in self.notices:
            self.notices.append(record.getMessage())

    @contextmanager
    def watch(self, name: str, total: float | None) -> Iterator[Advance]:
        def advance(done: float) -> None:
            entry.done += done
            # A library's own thread, such as gensim's reader, would die and leave the others waiting.
            if self._stopped and threading.current_thread() is self._own_thread:
                raise self._stopped

        entry = _Stage(name, total)
        advance(0)
        self.stages.append(entry)
        try:
            yield advance
        finally:
            self.stages.remove(entry)

    def keep_renewing(self) -> None:
        while not self._stopped and not self.finished.wait(min(settings.lease_seconds() / 6, 0.5)):
            try:
                self.claim.report(self.workspace.graph, self._shown())
            except StoppedError as stop:
                self._stopped = stop
            except ServerError:
                continue

    def _shown(self) -> Row:
        # A job that is spread shows how many of its pieces are done.
        if self.claim.key != WHOLE or not (latest := self.stages[-1:]):
            return {}
        stage = latest[0]
        return {"stage": stage.name, "progress": min(stage.done / stage.total, 1.0) if stage.total else None}


@contextmanager
def attended(workspace: Workspace, claim: Claim) -> Iterator[None]:
    attendant, log = _Attendant(workspace, claim), logging.getLogger("upline")
    log.setLevel(logging.INFO)
    log.addHandler(attendant)
    renewing = threading.Thread(target=attendant.keep_renewing, daemon=True)
    renewing.start()
    try:
        with watched_by(attendant.watch):
            yield
    finally:
        log.removeHandler(attendant)
        attendant.finished.set()
        renewing.join()
        if attendant.notices:
            with suppress(ServerError):
                workspace.graph.at_once(lambda tx: claim.note(tx, attendant.notices))
