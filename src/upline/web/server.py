"""Serves one case's workbench until it is stopped."""

import logging
import os
import re
import secrets
import signal
import socket
import threading
import webbrowser
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request
from nicegui import app, ui

from upline.case import Case
from upline.errors import InputError, ServerError
from upline.web import frame, uploads
from upline.web.guard import Guard
from upline.web.jobs import Jobs
from upline.web.warming import warm_up

USUAL_PORT = 8750
_STATIC = Path(__file__).parent / "static"
_EVERYWHERE = "0.0.0.0", "::"


def serve(
    case: Case, host: str, port: int | None, names: Sequence[str], browser: bool, ready: Callable[[str], None]
) -> None:
    """Calls `ready` with the link to open. `names` are the host names that it answers to, beside its own."""
    token, name = _token(), "127.0.0.1" if host in _EVERYWHERE else f"[{host}]" if ":" in host else host
    with _listen(host, port) as listener:
        case.start()
        # Pages show what concerns them. Repeated in the terminal, it would only bury the link.
        logging.getLogger("upline").handlers = [logging.NullHandler()]
        guard = Guard(_application(case), token, [name, *names])
        address = f"http://{name}:{listener.getsockname()[1]}/"
        app.on_startup(lambda: ready(f"{address}?token={token}"))
        if browser:
            link = f"{address}?token={guard.ticket()}"
            app.on_startup(threading.Thread(target=webbrowser.open, args=[link], daemon=True).start)
        # No access log, since addresses hold account numbers and the token.
        options = uvicorn.Config(
            guard,
            log_level="warning",
            access_log=False,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=3,
        )
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # to end as tidily as after Ctrl+C
        with suppress(KeyboardInterrupt):
            uvicorn.Server(options).run([listener])


def _token() -> str:
    token = os.environ.get("UPLINE_TOKEN") or secrets.token_urlsafe(24)
    if not re.fullmatch(r"[\w.~-]{16,}", token, re.ASCII):
        raise InputError(
            "UPLINE_TOKEN must be at least 16 letters, digits or hyphens. Unset it for a random one."
        )
    return token


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if port is None:
        with suppress(OSError):
            return socket.create_server((host, USUAL_PORT), family=family)
    try:
        return socket.create_server((host, port or 0), family=family)
    except OSError as error:
        raise ServerError(
            f"Can't listen on {host}, port {port or 'any'} ({error}). Try another --host or --port."
        ) from error


def _application(case: Case) -> FastAPI:
    jobs = Jobs(case)
    app.on_startup(lambda: warm_up(case, unless=lambda: jobs.running is not None))
    app.on_shutdown(jobs.cancel)
    app.on_shutdown(lambda: uploads.discard_all(case))
    app.add_static_files("/static", _STATIC, max_cache_age=0)
    ui.add_head_html('<link rel="stylesheet" href="/static/workbench.css">', shared=True)
    ui.add_head_html('<script src="/static/workbench.js"></script>', shared=True)

    def root(request: Request) -> None:
        frame.show(case, jobs, request)

    outer = FastAPI(openapi_url=None)
    ui.run_with(
        outer,
        root=root,
        title="Upline",
        favicon=_STATIC / "mark.svg",
        tailwind=False,
        binding_refresh_interval=None,
        reconnect_timeout=30,
        gzip_middleware_factory=None,
        show_welcome_message=False,
    )
    return outer
