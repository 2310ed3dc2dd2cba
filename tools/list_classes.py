"""Rewrites the list of Java classes that are parsed ahead of time. Run it after pinning other jars.

python tools/list_classes.py
"""

import lzma
import os
import re
import tempfile
from pathlib import Path

from upline import Case
from upline.servers.java import CLASSES
from upline.simulation import Scenario, simulate

LONGEST_LINE = 4_000  # Java writes longer ones than it reads


def exercise(folder):
    ring = simulate(Scenario("deposit", seed=0, accounts=12_000, transfers=300_000, days=90))
    case, transfers = Case.create(folder / "case"), ring.transfers.to_pandas()
    case.run(transfers[1000:], labels=ring.labels.to_pandas())
    case.run(transfers[:1000])
    case.suspects()
    case.query("MATCH p = (:Account)-[:TRANSFER]->() RETURN p LIMIT 1")
    case.stop()


def merged(lists):
    # Ids are one process's own, and classes with a source were made at run time.
    lines = (line for path in lists for line in path.read_text().splitlines() if " source: " not in line)
    readable = (line for line in lines if len(line) < LONGEST_LINE and not line.startswith("#"))
    return dict.fromkeys(re.sub(r" id: \d+$", "", line) for line in readable)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        os.environ["JAVA_TOOL_OPTIONS"] = f"-XX:DumpLoadedClassList={name}/%p.classes"
        exercise(Path(name))
        CLASSES.write_bytes(lzma.compress("\n".join(merged(sorted(Path(name).glob("*.classes")))).encode()))
