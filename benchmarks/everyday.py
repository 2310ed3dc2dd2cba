"""Times the commands and calls that follow the main job, on a running case.

python -m benchmarks.everyday CASE
"""

import logging
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from benchmarks.measuring import cost_of, upline
from upline import Case

BUSIEST = "MATCH (a:Account) RETURN a.id AS id ORDER BY COUNT { (a)-[:TRANSFER]->() } DESC LIMIT 1"


def command_seconds(case, account, folder):
    """Each at its first use, so `trace` reads all transfers and `rings` infers the uplines."""
    commands = {
        "status": [],
        "files": [],
        "matches": [],
        "suspects --to-check": [],
        "explain": [account],
        "query counterparties": ["--param", f"account={account}"],
        "trace": [account],
        "requests": [],
        "rings": [],
        "structure": [],
        "charges": [],
        "export graphml": ["--output", folder / "suspects.graphml"],
        "report": ["--output", folder / "report"],
        "save-model": ["--output", folder / "model"],
        "evaluate": [],
    }
    seconds = {"upline --help": cost_of(upline("--help")).seconds}
    for words, more in commands.items():
        name, *first = words.split()
        seconds[f"upline {words}"] = cost_of(upline(name, case.path, *first, *more)).seconds
    return seconds


def call_seconds(case, account):
    """In a process that has its libraries. Those that change the evidence come last."""
    late = pd.DataFrame(
        {"source": [account], "target": "late-payee", "amount": "1", "timestamp": "2030-01-01T00:00:00Z"}
    )
    calls = {
        **dict.fromkeys(("summary", "suspects", "to_check", "labels", "log", "file_totals"), ()),
        **dict.fromkeys(("role_changes", "role_flows", "timeline", "ring_chart", "structure"), ()),
        **dict.fromkeys(("account", "explain", "trace"), (account,)),
        **dict.fromkeys(("turnover", "largest_transfers", "neighbourhood"), ([account],)),
        "source_rows": (1, 100),
        "note": (account, "checked"),
        "load": (late,),
        "unload": (2,),
        "mark_intermediary": (account,),
    }
    seconds = {}
    for name, arguments in calls.items():
        started = time.perf_counter()
        getattr(case, name)(*arguments)
        seconds[f"Case.{name}"] = time.perf_counter() - started
    return seconds


def everyday_seconds(case):
    """It changes the case. The account asked about is the one that pays most often."""
    logging.getLogger("upline").setLevel(logging.ERROR)
    account = case.query(BUSIEST)["id"][0]
    with tempfile.TemporaryDirectory() as folder:
        return command_seconds(case, account, Path(folder)) | call_seconds(case, account)


if __name__ == "__main__":
    for name, seconds in everyday_seconds(Case(sys.argv[1])).items():
        print(f"{name}: {seconds:.2f}")
