"""The one long job that a workbench runs at a time. Another process does it, so that pages stay quick."""

import asyncio
import json
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from nicegui import background_tasks, run

from upline.case import Case
from upline.errors import CaseError, UplineError
from upline.web.warming import warm_up

_LONGEST_LINE = 2**24


@dataclass
class Job:
    task: str  # a function of `child.py`
    author: str
    stage: str = ""
    progress: float | None = None
    warnings: list[str] = field(default_factory=list)
    error: str | None = None
    running: bool = True
    cancelled: bool = False


class Jobs:
    def __init__(self, case: Case) -> None:
        self.last: Job | None = None
        self._case = case
        self._process: asyncio.subprocess.Process | None = None

    @property
    def running(self) -> Job | None:
        return self.last if self.last and self.last.running else None

    def start(self, task: str, author: str, **arguments: Any) -> None:
        if self.running:
            raise CaseError("Another job is running in this workbench. Wait for it to end.")
        self.last = Job(task, author)
        order = {"case": str(self._case.path), "author": author, "task": task, "arguments": arguments}
        background_tasks.create(self._run(self.last, order))

    def cancel(self) -> None:
        """A load that is cut short is rolled back, and a run is published whole or not at all."""
        if self.running and self._process:
            self.running.cancelled = True
            with suppress(ProcessLookupError):
                self._process.terminate()

    async def _run(self, job: Job, order: dict[str, Any]) -> None:
        try:
            if job.task == "load" and not (await run.io_bound(self._case.summary))["files"]:
                # The offline importer is only used while nobody else is connected.
                await run.io_bound(self._case.close)
            await self._follow(job, order)
        except (UplineError, OSError) as error:
            job.error = str(error)
        finally:
            job.running, self._process = False, None
        warm_up(self._case, unless=lambda: self.running is not None)

    async def _follow(self, job: Job, order: dict[str, Any]) -> None:
        pipe = asyncio.subprocess.PIPE
        process = self._process = await asyncio.create_subprocess_exec(
            sys.executable, "-P", "-m", "upline.web.child", stdin=pipe, stdout=pipe, limit=_LONGEST_LINE
        )
        assert process.stdin
        assert process.stdout
        process.stdin.write(json.dumps(order).encode())
        process.stdin.close()
        async for line in process.stdout:
            match json.loads(line):
                case {"stage": stage, "progress": progress}:
                    job.stage, job.progress = stage, progress
                case {"warning": warning}:
                    job.warnings.append(warning)
                case {"error": error}:
                    job.error = error
        if await process.wait() == 0:
            job.cancelled = False
        elif not (job.cancelled or job.error):
            job.error = "The job stopped unexpectedly. The terminal that runs the workbench has the details."
