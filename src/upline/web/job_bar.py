"""Starts jobs, and shows every tab how the current one is going."""

from dataclasses import astuple
from typing import Any

from nicegui import ui

from upline.errors import CaseError
from upline.web.desk import _, complain, desk, explained, link
from upline.web.jobs import Job
from upline.web.widgets import box, button, notice, text

# The other pages may hold something half typed or arranged by hand.
_REDRAWN = "/", "/evidence", "/suspects", "/log"
_MOST_WARNINGS = 6


def start(task: str, **arguments: Any) -> bool:
    try:
        desk().jobs.start(task, desk().case.author, **arguments)
    except CaseError as error:
        complain(explained(error))
        return False
    return True


def analyse_button(main: bool = True) -> None:
    # A run may have used a saved model, which can't be asked for by name.
    model = desk().run["model"] if desk().run.get("basis", "saved model") != "saved model" else "auto"
    name = _("Analyse again") if desk().run else _("Analyse")
    button(name, lambda: start("analyse", model=model), "play_arrow", main)


def holds_the_case() -> bool:
    """Whether a job is changing the transfers, so that a page would have to wait for it."""
    job = desk().jobs.running
    return job is not None and job.task != "analyse"


class JobBar:
    def __init__(self) -> None:
        self._place = box("job-bar")
        self._job = desk().jobs.running
        self._seen = desk().jobs.last if self._job is None else None
        self._drawn: tuple[Any, ...] = ()
        ui.timer(0.2, self._follow)

    def dismiss(self) -> None:
        if self._job and not self._job.running:
            self._place.clear()

    def _follow(self) -> None:
        job = desk().jobs.last
        if job is None or job is self._seen or (job is self._job and astuple(job) == self._drawn):
            return
        if job.running and (job is not self._job or not self._drawn):
            self._begin(job)
        self._job, self._drawn = job, astuple(job)
        if job.running:
            self._stage.text = desk().language.message(job.stage)
            self._bar.value = job.progress or 0
            self._bar.props["indeterminate"] = not job.progress
        else:
            self._end(job)

    def _begin(self, job: Job) -> None:
        names = {
            "analyse": _("Analysing"),
            "load": _("Loading files"),
            "unload": _("Unloading"),
            "rule": _("Applying the ruling"),
        }
        with self._place.clear(), box("job running"):
            text(names[job.task], "strong")
            self._stage = text("", "hint grow")
            self._bar = ui.linear_progress(show_value=False, size="6px").props("rounded")
            button(_("Cancel"), desk().jobs.cancel)
        if job.task != "analyse" and desk().path in _REDRAWN:
            desk().redraw()

    def _end(self, job: Job) -> None:
        if desk().path in _REDRAWN or desk().waiting:
            desk().redraw()
        with self._place.clear():
            with _outcome(job):
                if job.task == "analyse" and not (job.error or job.cancelled):
                    button(_("See what changed") if desk().run else _("See the suspects"), _results())
                button(_("Close"), self._place.clear)
            for warning in job.warnings[:_MOST_WARNINGS]:
                notice(desk().language.message(warning), "warning")
            if (more := len(job.warnings) - _MOST_WARNINGS) > 0:
                notice(
                    _("{count:,} more [warning|warnings]. The list of files has them.", count=more), "warning"
                )


def _outcome(job: Job) -> ui.element:
    if job.cancelled:
        return notice(_("The job was cancelled. Nothing half-done is kept."))
    if job.error:
        return notice(desk().language.message(job.error), "error")
    done = {
        "analyse": _("The analysis is finished."),
        "load": _("The files are loaded."),
        "unload": _("The file is unloaded."),
        "rule": _("The ruling is recorded."),
    }
    return notice(done[job.task], "good")


def _results() -> str:
    return link("/suspects", view="changed" if desk().run else None)
