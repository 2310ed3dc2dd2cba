"""A case's own Redis: on loopback, on a free port, with a random password."""

from upline.folder import write_private
from upline.servers.process import LOOPBACK
from upline.servers.starting import LocalServer

# Valkey is Redis under its earlier BSD licence, and brings a `redis-server`.
PACKAGE, VERSION = "valkey-server", "9.1.0"


class LocalRedis(LocalServer):
    name, ready = "Redis", "ready to accept connections"

    @property
    def url(self) -> str:
        return f"redis://:{self.password}@{LOOPBACK}:{self.port}/0"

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
