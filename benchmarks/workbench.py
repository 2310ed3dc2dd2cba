"""How soon each page of the workbench is drawn in Chromium, on the benchmark ring.

python -m benchmarks.workbench FOLDER     (builds the case there, or reuses it)

A time runs from the click until every table and chart of the page has been painted.
"""

import argparse
import shutil
import statistics
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.measuring import upline
from upline import Case
from upline.simulation import preset, simulate

FLAGS = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"
PAINTED = """async (address) => {
  const before = address && document.querySelector(".page > *"), started = address ? performance.now() : 0;
  const frame = () => new Promise(requestAnimationFrame);
  const unpainted = () => (address ?? location.href).endsWith("&diagram")
    ? !document.querySelector(".nicegui-echart svg path")
    : document.querySelector(".loading, .nicegui-echart:not(:has(svg path))");
  const waiting = () => before?.isConnected || !document.querySelector(".page > *") || unpainted();
  if (address) emitEvent("sub_pages_navigate", address);
  while (waiting()) await frame();
  await frame();
  if (document.querySelector(".page .notice.error")) throw Error(document.querySelector(".page").innerText);
  const seconds = (performance.now() - started) / 1000;
  while (document.querySelector(".loading")) await frame();
  return seconds;
}"""


def built(folder):
    case = Case.create(folder / "case", timezone=(ring := simulate(preset("benchmark"))).timezone)
    if not case.summary()["run"]:
        ring.write_transfers(folder / "transfers.csv")
        case.run(folder / "transfers.csv", labels=ring.labels.to_pandas())
    return case


def pages(case):
    accounts = case.turnover().sort_values(["transfers", "account"], ignore_index=True)
    hub, typical = accounts["account"].iloc[[-1, len(accounts) // 2]]
    widest = accounts["account"][accounts["counterparties"].idxmax()]
    start, end = case.timeline(hub)["start"].quantile([0.25, 0.75], interpolation="nearest")
    print(f"The hub has {accounts['transfers'].max():,} transfers, the widest account", end=" ")
    print(f"{accounts['counterparties'].max():,} counterparties.")
    return {
        "overview": "/",
        "evidence": "/evidence",
        "suspects": "/suspects",
        "accounts to check": "/suspects?view=check",
        "account, typical": f"/account?id={typical}",
        "account, hub": f"/account?id={hub}",
        "counterparties, hub": f"/account?id={hub}&view=counterparties",
        "transfers, hub": f"/account?id={hub}&view=transfers",
        "upline and downline, hub": f"/account?id={hub}&view=hierarchy",
        "graph, the ring": "/graph",
        "graph, the ring in a period": f"/graph?since={start}&until={end}",
        "graph, widest account": f"/graph?open={widest}",
        "graph, hub in a period": f"/graph?open={hub}&since={start}&until={end}",
        "search": f"/queries?name=find&text={typical[:6]}",
        "log": "/log",
        "trace, typical: the diagram": f"/trace?account={typical}&diagram",
        "trace, hub: the diagram": f"/trace?account={hub}&diagram",
        "trace, typical: with the tables below": f"/trace?account={typical}",
        "trace, hub: with the tables below": f"/trace?account={hub}",
    }


@contextmanager
def workbench(case):
    command = upline("serve", case.path, "--port", 0, "--no-browser")
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
    ):
        try:
            link = server.stdout.readline().strip()
            page = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=FLAGS.split()
            ).new_page()
            page.set_viewport_size({"width": 1440, "height": 900})
            page.context.add_cookies([{"name": "upline-analyst", "value": "benchmark", "url": link}])
            page.goto(link)
            print(f"The first overview after starting: {page.evaluate(PAINTED, None):.1f} s")
            until_quiet()
            yield page
        finally:
            server.terminate()


def until_quiet():
    """The workbench reads ahead when it starts."""
    deadline = time.monotonic() + 30
    while psutil.cpu_percent(1) > 25 and time.monotonic() < deadline:
        pass


def keep_analysing(page):
    if not page.locator(".job.running").count():
        page.evaluate("emitEvent('sub_pages_navigate', '/?again=' + Math.random())")
        page.get_by_role("button", name="Analyse again").click()
        page.locator(".job.running").wait_for()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--keep-running", action="store_true", help="leave the case's database up")
    options = parser.parse_args()
    case = built(options.folder)
    try:
        addresses = pages(case)
        with workbench(case) as page:
            origin = page.url
            page.evaluate(PAINTED, "/report")
            rounds = [[page.evaluate(PAINTED, a) for a in addresses.values()] for _ in range(options.rounds)]
            fresh = [
                page.goto(origin + a[1:], wait_until="commit") and page.evaluate(PAINTED, None)
                for a in addresses.values()
            ]
            busy = [keep_analysing(page) or page.evaluate(PAINTED, a) for a in addresses.values()]
    finally:
        if not options.keep_running:
            case.stop()
    print(
        "| page | first click | later clicks | opened by its address | during an analysis |\n"
        + "|---" * 5
        + "|"
    )
    for name, (first, *later), *others in zip(addresses, zip(*rounds, strict=True), fresh, busy, strict=True):
        times = first, statistics.median(later or [first]), *others
        print(f"| {name} | {' | '.join(f'{seconds:.2f}' for seconds in times)} |")


if __name__ == "__main__":
    main()
