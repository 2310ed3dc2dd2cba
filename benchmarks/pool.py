"""Real workers as child processes, for the tests and benchmarks that time or kill them."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.measuring import upline


class Worker:
    def __init__(self, home, command, environment=None):
        """It runs in the folder `home`, and writes its log there."""
        self.home, self.command, self.environment = Path(home), command, os.environ | (environment or {})
        self.home.mkdir(exist_ok=True)
        self.start()

    @classmethod
    def on_folder(cls, home, case, threads=1):
        return cls(home, upline("worker", case.path, "--threads", threads))

    def start(self):
        with (self.home / "worker.log").open("a") as log:
            self.process = psutil.Popen(
                self.command, cwd=self.home, env=self.environment, stdout=log, stderr=subprocess.STDOUT
            )

    @property
    def log(self):
        return (self.home / "worker.log").read_text()

    def pool(self):
        """The processes that run its tasks. Servers that it has restarted are its children too."""
        with suppress(psutil.Error):
            return [child for child in self.process.children() if "--billiard-fork" in child.cmdline()]
        return []

    def kill(self):
        for process in [self.process, *self.pool()]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()


def celery(*arguments):
    return [sys.executable, "-m", "celery", "-A", "upline.workers", *arguments]


def until(condition, seconds=90):
    """What `condition` returns, once that is true."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for line {condition.__code__.co_firstlineno}.")
        time.sleep(0.05)
    return found


def listening(case, count):
    until(lambda: len(case.workers()) == count)


def roles(case):
    query = """MATCH (a:Account) RETURN a.id AS id, a.predicted_role AS predicted,
    a.likeliest_role AS likeliest, a.role_scores AS scores, a.betweenness AS betweenness ORDER BY id"""
    return case._workspace.graph.read(query)


def evidence(case):
    """All that a load or a label writes, in a form that can be compared between cases."""
    queries = (
        "MATCH (a)-[t:TRANSFER]->(b) RETURN a.id, b.id, t.exact, toString(t.timestamp)",
        "MATCH (a)-[f:NET_FLOW]->(b) RETURN a.id, b.id, f.exact",
        "MATCH (a:Account) RETURN a.id, coalesce(a.known_role, '')",
        "MATCH (l:Label) RETURN l.account, l.role",
        "MATCH (f:File) RETURN f.name, f.used",
    )
    case.start()  # rolls back a load that was killed
    return [sorted(tuple(row.values()) for row in case._workspace.graph.read(query)) for query in queries]


def leftovers(case):
    query = "MATCH (n) WHERE n:JobStep OR (n:Blob AND n.name STARTS WITH 'job/') RETURN labels(n) AS kind"
    return case._workspace.graph.read(query)
