"""The `upline` command."""

import atexit
import gc
import io
import logging
import sys

import typer

from upline.cli import (
    analysis,
    cases,
    evidence,
    exports,
    investigation,
    labels,
    loading,
    main_job,
    model,
    papers,
    query,
    queue,
    simulate,
    web,
)
from upline.cli.output import say
from upline.cli.watching import Bars, Notices
from upline.errors import UplineError
from upline.progress import watched_by

app = typer.Typer(
    help="Find who is who in a gambling ring or pyramid scheme from its payment records. Try `upline demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for topic in (
    main_job,
    cases,
    loading,
    evidence,
    labels,
    analysis,
    web,
    model,
    papers,
    query,
    investigation,
    exports,
    simulate,
    queue,
):
    app.add_typer(topic.commands)


def main(arguments: list[str] | None = None) -> None:
    # Otherwise Python spends much of a short command searching libraries for garbage, also at exit.
    gc.set_threshold(100_000)
    atexit.register(_leave_garbage)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    log = logging.getLogger("upline")
    log.setLevel(logging.INFO)
    log.addHandler(notices := Notices())
    try:
        with watched_by(Bars()):
            app(arguments, prog_name="upline")
    except (UplineError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(1)
    finally:
        log.removeHandler(notices)


def _leave_garbage() -> None:
    if "torch" not in sys.modules:  # which would report it as leaks
        gc.freeze()
