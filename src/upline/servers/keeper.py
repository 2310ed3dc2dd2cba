"""Runs beside a case's server, and stops it when nobody has been connected for a while."""

import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from upline.servers.process import ServerProcess, end


def keep(server: ServerProcess, idle_seconds: float) -> None:
    process = server.running()
    while process and process.status() != psutil.STATUS_ZOMBIE:
        if not (server.home / "process.json").exists():  # the case was moved or deleted
            end(process)
        elif server.running() != process:
            return
        elif server.clients():
            server.mark_used()
        elif server.seconds_unused() > idle_seconds:
            with server.lock:
                if server.seconds_unused() > idle_seconds:
                    server.stop()
        time.sleep(min(5, idle_seconds / 4))


if __name__ == "__main__":
    with suppress(psutil.NoSuchProcess):
        keep(ServerProcess(Path(sys.argv[1])), float(sys.argv[2]))
