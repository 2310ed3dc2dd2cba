"""A case's own Redis: on loopback, on a free port, with a random password."""

import time

from upline.errors import ServerError
from upline.folder import write_private
from upline.servers.process import LOOPBACK, ServerProcess

# Valkey is Redis under its earlier BSD licence, and brings a `redis-server`.
PACKAGE, VERSION = "valkey-server", "9.1.0"
SECONDS_TO_START = 60


class LocalRedis(ServerProcess):
    @property
    def url(self) -> str:
        return f"redis://:{self.password}@{LOOPBACK}:{self.port}/0"

    def start(self) -> None:
        """Return once the server answers, whether or not it was running before."""
        with self.lock:
            # Another program can take the port between our look and Redis's.
            for _ in range(3):
                if not self.running():
                    self._launch()
                if self._answers():
                    return self.mark_used()
        cause = (self._output().splitlines() or ["it ended without a word"])[-1]
        raise ServerError(f"Redis didn't start: {cause.rstrip('.')}. Its log is {self.log}.")

    def _launch(self) -> None:
        from upline.servers.conda import program

        command, port = [str(program("redis-server", PACKAGE, VERSION)), "./redis.conf"], self.free_port()
        # The log of commands keeps a plain client's task, which Neo4j doesn't know of yet, through a crash.
        chosen = {
            "bind": LOOPBACK,
            "port": port,
            "requirepass": self.password,
            "appendonly": "yes",
            "save": '""',
        }
        write_private(self.home / "redis.conf", "".join(f"{key} {value}\n" for key, value in chosen.items()))
        self.launch(command, port)

    def _answers(self) -> bool:
        deadline = time.monotonic() + SECONDS_TO_START
        while self.running() and time.monotonic() < deadline:
            if "ready to accept connections" in self._output().lower():
                return True
            time.sleep(0.01)
        return False

    def _output(self) -> str:
        return self.log.read_text(encoding="utf-8", errors="replace")
