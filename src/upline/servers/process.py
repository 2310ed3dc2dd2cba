"""A server process that outlives the command that started it, and is found again by the next."""

import json
import os
import secrets
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import psutil
from filelock import FileLock

from upline import settings
from upline.folder import write_json, write_private

LOOPBACK = "127.0.0.1"
SECONDS_TO_STOP = 300


@dataclass
class ServerProcess:
    home: Path

    @cached_property
    def lock(self) -> FileLock:
        """Held while starting or stopping."""
        self.home.mkdir(mode=0o700, exist_ok=True)
        return FileLock(self.home / "server.lock")

    @property
    def log(self) -> Path:
        return self.home / "console.log"

    @property
    def password(self) -> str:
        path = self.home / "password"
        if not path.exists():
            with self.lock:
                if not path.exists():
                    write_private(path, secrets.token_hex(20))
        return path.read_text()

    @property
    def port(self) -> int:
        return self._record().get("port", 0)

    def running(self) -> psutil.Process | None:
        record = self._record()
        with suppress(psutil.Error, KeyError):
            process = psutil.Process(record["pid"])
            # Process ids are reused, and a copied folder carries its original's record.
            if process.status() != psutil.STATUS_ZOMBIE and self.home.samefile(process.cwd()):
                return process if abs(process.create_time() - record["born"]) < 3600 else None
        return None

    def free_port(self) -> int:
        """The last port where it is still free, so that clients find a restarted server."""
        with suppress(OSError), socket.create_server((LOOPBACK, self.port)) as probe:
            return probe.getsockname()[1]
        with socket.create_server((LOOPBACK, 0)) as probe:
            return probe.getsockname()[1]

    def launch(self, command: list[str], port: int, environment: Mapping[str, str] | None = None) -> None:
        """Start the server, and a keeper that stops it when nobody has been connected for a while."""
        keeper = [
            sys.executable,
            "-Pm",
            "upline.servers.keeper",
            str(self.home),
            str(settings.idle_seconds()),
        ]
        with self.log.open("w") as log:
            server = _detached(command, self.home, log, environment)
        record = {"pid": server.pid, "born": psutil.Process(server.pid).create_time(), "port": port}
        write_json(self.home / "process.json", record)
        _detached(keeper, Path(self.home.anchor), subprocess.DEVNULL)

    def mark_used(self) -> None:
        (self.home / "process.json").touch()

    def seconds_unused(self) -> float:
        return time.time() - (self.home / "process.json").stat().st_mtime

    def clients(self) -> int:
        process, port = self.running(), self.port
        links = process.net_connections("tcp") if process else []
        return sum(link.status == psutil.CONN_ESTABLISHED and link.laddr.port == port for link in links)

    def stop(self) -> bool:
        """Whether there was anything to stop."""
        with self.lock:
            process = self.running()
            if process:
                end(process)
            return process is not None

    def _record(self) -> dict[str, Any]:
        with suppress(FileNotFoundError, ValueError):
            return json.loads((self.home / "process.json").read_bytes())
        return {}


def end(process: psutil.Process) -> None:
    deadline = time.monotonic() + SECONDS_TO_STOP
    with suppress(psutil.NoSuchProcess):
        process.terminate()
        # Not `wait`: a server whose parent never collects it stays a zombie. Its last thread frees the port.
        while process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1:
            if time.monotonic() > deadline:
                process.kill()
            time.sleep(0.02)


def _detached(
    command: list[str], folder: Path, output: IO[str] | int, environment: Mapping[str, str] | None = None
) -> subprocess.Popen[bytes]:
    apart: dict[str, Any] = {"start_new_session": True}
    if sys.platform == "win32":
        apart = {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
    process = subprocess.Popen(
        command,
        cwd=folder,
        env={**os.environ, **(environment or {})},
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=subprocess.STDOUT,
        **apart,
    )
    threading.Thread(target=process.wait, daemon=True).start()
    return process
