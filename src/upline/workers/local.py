"""The workers that run on a case's folder. `upline stop` ends them, or they would restart its servers."""

import json
import os
import signal
from contextlib import suppress

import psutil

from upline.folder import CaseFolder, write_json

SECONDS_TO_QUIT = 3


def enrol(folder: CaseFolder) -> None:
    (folder.path / "workers").mkdir(exist_ok=True)
    record = {"born": psutil.Process().create_time(), "folder": str(folder.path)}
    write_json(folder.path / f"workers/{os.getpid()}.json", record)


def stop_workers(folder: CaseFolder) -> None:
    """At once. The next worker takes up whatever they were doing."""
    for path in (folder.path / "workers").glob("*.json"):
        with suppress(psutil.Error, OSError):
            record, process = json.loads(path.read_bytes()), psutil.Process(int(path.stem))
            # Process ids are reused, and a copied folder carries its original's records.
            if record["folder"] == str(folder.path) and abs(process.create_time() - record["born"]) < 2:
                _end(process)
        path.unlink(missing_ok=True)


def _end(worker: psutil.Process) -> None:
    # A server that it restarted is its child too, but in a session of its own.
    pool = [child for child in worker.children() if os.getsid(child.pid) == os.getsid(worker.pid)]
    worker.send_signal(signal.SIGQUIT)
    psutil.wait_procs([worker], timeout=SECONDS_TO_QUIT)
    for process in worker, *pool:
        with suppress(psutil.NoSuchProcess):
            process.kill()
