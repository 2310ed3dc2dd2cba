"""Does one job for the workbench: takes its order on standard input, and answers with lines of JSON."""

import json
import logging
import os
import shutil
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO

import psutil

from upline.case import Case
from upline.errors import InputError, UplineError
from upline.progress import Advance, watched_by

log = logging.getLogger("upline")


def analyse(case: Case, model: str) -> None:
    if case.has_broker and len(case.workers()):
        job = case.submit("analyse", model=model)
        try:
            case.wait(job)
        except KeyboardInterrupt:
            case.cancel(job)
            raise
    else:
        if case.has_broker:
            log.warning("No worker is listening, so the workbench ran the analysis itself.")
        case.start()  # first, or the database would inherit the low priority
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 15))
        case.analyse(model)


def load(case: Case, lots: list[dict[str, Any]], then_remove: str) -> None:
    """Each lot is some files, and the options that they are read by."""
    refusals = []
    for lot in lots:
        try:
            case.load(*lot["files"], **lot["options"])
        except InputError as refusal:
            refusals.append(str(refusal))
    if len(refusals) == len(lots):
        raise InputError("\n".join(refusals))
    shutil.rmtree(then_remove, ignore_errors=True)
    for reason in refusals:
        log.warning("Refused %s", reason)
    # Charts and traces need one read of every transfer. Here it has a progress bar, and slows no page.
    with suppress(UplineError, KeyboardInterrupt):  # the files are loaded, whatever becomes of this
        case.timeline()


def unload(case: Case, file: int) -> None:
    case.unload(file)


def rule(case: Case, matches: list[str], same: bool, reason: str | None) -> None:
    case.rule(matches, same=same, reason=reason)


class _Teller(logging.Handler):
    def __init__(self, channel: TextIO) -> None:
        super().__init__(logging.WARNING)
        self._channel = channel

    def tell(self, **news: Any) -> None:
        with suppress(BrokenPipeError):  # the workbench is gone, and the job can end without it
            self._channel.write(json.dumps(news) + "\n")

    def emit(self, record: logging.LogRecord) -> None:
        self.tell(warning=record.getMessage())

    @contextmanager
    def stage(self, name: str, total: float | None) -> Iterator[Advance]:
        done, told = 0.0, 0.0

        def advance(steps: float) -> None:
            nonlocal done, told
            done += steps
            if time.monotonic() - told > 0.1:
                self.tell(stage=name, progress=done / total if total else None)
                told = time.monotonic()

        advance(0)
        yield advance


def main() -> None:
    order = json.load(sys.stdin)
    # Whatever a library prints must not get among the answers.
    teller = _Teller(os.fdopen(os.dup(1), "w", buffering=1))
    os.dup2(2, 1)
    log.addHandler(teller)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    task: Any = {task.__name__: task for task in (analyse, load, unload, rule)}[order["task"]]
    try:
        with watched_by(teller.stage), Case(order["case"], author=order["author"]) as case:
            task(case, **order["arguments"])
    except (UplineError, OSError) as error:
        teller.tell(error=str(error))
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(1)


if __name__ == "__main__":
    main()
