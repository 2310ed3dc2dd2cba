"""Times whole commands, and watches the memory of every process that they start."""

import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float
    output: str


def upline(*arguments):
    return [sys.executable, "-m", "upline", *map(str, arguments)]


def cost_of(command, environment=None):
    """Memory is the peak of the resident sizes, summed over the command and its descendants."""
    started, done, peaks = time.perf_counter(), threading.Event(), [0]
    process = psutil.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )

    def watch():
        while not done.wait(0.25):
            with suppress(psutil.Error):
                peaks.append(sum(p.memory_info().rss for p in (process, *process.children(recursive=True))))

    threading.Thread(target=watch, daemon=True).start()
    output, messages = process.communicate()
    done.set()
    if process.returncode:
        raise SystemExit(f"{command} failed:\n{messages}")
    return Cost(time.perf_counter() - started, max(peaks) / 1e9, output)
