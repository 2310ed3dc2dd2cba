"""A real `upline serve` on loopback, and a real Chromium to use it."""

import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

FLAGS = (
    "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"
)
PATIENCE = 120_000  # milliseconds; a first analysis compiles its code


@dataclass
class Served:
    link: str
    pid: int

    @property
    def address(self):
        return urlsplit(self.link).netloc

    @property
    def token(self):
        return self.link.partition("token=")[2]


@pytest.fixture(scope="session")
def serving(tmp_path_factory):
    @contextmanager
    def serve(case, *options):
        command = [
            sys.executable,
            "-m",
            "upline",
            "serve",
            case.path,
            "--port",
            "0",
            "--no-browser",
            *options,
        ]
        said = tmp_path_factory.mktemp("serve") / "stderr"
        with (
            said.open("w") as stderr,
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=stderr, text=True) as server,
        ):
            try:
                link = server.stdout.readline().strip()
                assert link, said.read_text()
                yield Served(link, server.pid)
            finally:
                for analyst in Analyst.present:
                    analyst.page.context.close()
                server.terminate()
        assert "Traceback" not in said.read_text()

    return serve


# Not for the whole session: Playwright keeps an event loop running in this thread.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        expect.set_options(timeout=PATIENCE)
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS.split())


class Analyst:
    """Uses a workbench, and notes everything that should never happen."""

    present: ClassVar[list] = []

    def __init__(self, browser, served, name, locale):
        self.faults, self.origin = [], f"http://{served.address}"
        self.page = page = browser.new_context(
            viewport={"width": 1440, "height": 900}, locale=locale
        ).new_page()
        page.set_default_timeout(PATIENCE)
        page.on("console", lambda said: said.type == "error" and self.faults.append(said.text))
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("dialog", lambda dialog: (self.faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: self._check(request.url, served))
        page.on("websocket", lambda socket: self._check(socket.url, served))
        page.goto(served.link)
        page.locator(".entrance input").fill(name)
        page.locator(".entrance .q-btn").click()
        page.locator(".page").wait_for()
        self.settle()

    def _check(self, url, served):
        if not url.startswith("data:") and urlsplit(url.removeprefix("blob:")).netloc != served.address:
            self.faults.append(url)

    def settle(self):
        self.page.wait_for_function("!document.querySelector('.loading')")

    @contextmanager
    def turning(self):
        """Waits until what is done inside has brought a new page, and all its parts."""
        self.page.evaluate("() => { window.before = document.querySelector('.page > *') }")
        yield
        self.page.wait_for_function("!window.before.isConnected")
        self.settle()

    def open(self, address):
        with self.turning():
            self.page.evaluate("address => emitEvent('sub_pages_navigate', address)", address)
        return self.page.locator(".page").inner_text()

    def control(self, name):
        return (
            self.page.locator("a, button, .q-item")
            .filter(has=self.page.get_by_text(name, exact=True))
            .or_(self.page.get_by_role("link", name=name, exact=True))
            .or_(self.page.get_by_role("button", name=name, exact=True))
            .last
        )

    def press(self, name):
        self.control(name).click()

    def follow(self, name):
        with self.turning():
            self.press(name)

    def choose(self, label, option):
        self.page.get_by_label(label, exact=True).click()
        self.page.get_by_role("option", name=option, exact=True).click()
        self.page.get_by_role("listbox").wait_for(state="detached")

    def sees(self, words):
        self.page.get_by_text(words).first.wait_for()
        self.settle()

    def download(self, name):
        with self.page.expect_download() as coming:
            self.press(name)
        return Path(coming.value.path()).read_bytes()


@pytest.fixture
def enter(browser):
    def enter(served, name="Ada", locale="en-GB"):
        Analyst.present.append(Analyst(browser, served, name, locale))
        return Analyst.present[-1]

    yield enter
    analysts, Analyst.present = Analyst.present, []
    for analyst in analysts:
        analyst.page.context.close()
    assert [fault for analyst in analysts for fault in analyst.faults] == []
