"""Starts a server and waits until its log says that it is ready."""

import time
from abc import ABC, abstractmethod
from typing import ClassVar

from upline.errors import ServerError
from upline.progress import stage
from upline.servers.process import ServerProcess

SECONDS_TO_START = 900  # recovery after a crash can take minutes


class LocalServer(ServerProcess, ABC):
    name: ClassVar[str]
    ready: ClassVar[str]

    def start(self) -> None:
        """Return once the server answers, whether or not it was running before."""
        with self.lock:
            # Another program can take the port between our look and the server's.
            for _ in range(3):
                if not self.running():
                    self._launch()
                if self.answers():
                    return self.mark_used()
                if "Address already in use" not in self._output():
                    break
        raise ServerError(f"{self.name} didn't start: {last_cause(self._output())} Its log is {self.log}.")

    @abstractmethod
    def _launch(self) -> None: ...

    def answers(self) -> bool:
        """Waits for a server that is still starting."""
        deadline = time.monotonic() + SECONDS_TO_START
        if not self._has_started():
            with stage(f"Starting {self.name}"):
                while self.running() and not self._has_started() and time.monotonic() < deadline:
                    time.sleep(0.02)
        return self._has_started()

    def _has_started(self) -> bool:
        return self.ready.lower() in self._output().lower() and self.running() is not None

    def _output(self) -> str:
        return self.log.read_text(encoding="utf-8", errors="replace")


def last_cause(output: str) -> str:
    lines = [line.strip() for line in output.splitlines() if line.strip() and not line.startswith("\t")]
    causes = [line.removeprefix("Caused by: ") for line in lines if line.startswith("Caused by: ")]
    return (causes or lines or ["it ended without a word"])[-1].rstrip(".") + "."
