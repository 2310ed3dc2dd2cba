"""The benchmark ring as 2,000 statement files beside the same ring as one list, and small loads after that.

python -m benchmarks.statements [FOLDER]

Both first loads start from a stopped, empty database. The small loads find the database running.
FOLDER keeps the simulated files from one run to the next.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import polars as pl

from benchmarks.measuring import cost_of, upline
from upline import Case
from upline.simulation import preset, simulate

FILES, ADDED_ROWS = 2_000, 50_000
PAID = (
    "MATCH (a)-[p:PAID]->(b) RETURN a.id, b.id, p.currency, p.transfers, toString(p.exact[0]), p.exact[1..]"
)


def write_files(folder):
    """Every account has a statement, so every transfer has two sides. Some files hold several accounts."""
    ring = simulate(preset("benchmark"))
    ring.write_transfers(folder / "list.csv")
    statements = ring.write_statements(folder / "single", ring.accounts["account"].to_list())
    (folder / "statements").mkdir()
    for number in range(FILES):
        first, *others = (path.read_bytes() for path in statements[number::FILES])
        rows = [first, *(content.partition(b"\n")[2] for content in others)]
        (folder / f"statements/{number:04}.csv").write_bytes(b"".join(rows))
    shutil.rmtree(folder / "single")
    write_later_days(ring, folder)


def write_later_days(ring, folder):
    """The ring's last transfers happen once more, as one return on all their accounts."""
    transfers = ring.transfers.tail(ADDED_ROWS // 2)
    moved = (
        pl.col("timestamp") + (pl.col("timestamp").max() - pl.col("timestamp").min()) + pl.duration(seconds=1)
    )
    transfers = transfers.with_columns(moved, reference=pl.format("L{}", pl.int_range(pl.len())))
    sides = [
        transfers.rename({own: "account", other: "counterparty"}).with_columns(direction=pl.lit(direction))
        for own, other, direction in (("source", "target", "out"), ("target", "source", "in"))
    ]
    pl.concat(sides, how="diagonal").sort("account", "timestamp").write_csv(folder / "later.csv")


def first_load(case, files):
    cost = cost_of(upline("load", case, files))
    with Case(case) as loaded:
        return cost, sorted(map(str, loaded.query(PAID).to_numpy().tolist()))


def statements_to_add(case, folder):
    """Whole files with just over the wanted number of rows."""
    with Case(case) as loaded:
        files = loaded.files()
    ordinary = files[files["read"] < ADDED_ROWS / 10]
    return [
        folder / name for name in ordinary[ordinary["read"].cumsum().shift(fill_value=0) < ADDED_ROWS]["name"]
    ]


def measure(data, scratch):
    as_list, list_totals = first_load(scratch / "list", data / "list.csv")
    Case(scratch / "list").stop()
    yield "one list", as_list
    case = scratch / "statements"
    as_statements, totals = first_load(case, data / "statements")
    if totals != list_totals:
        raise SystemExit("The statements and the list give different totals.")
    yield f"{FILES:,} statement files, same totals for all {len(totals):,} pairs", as_statements
    paths = statements_to_add(case, data / "statements")
    yield f"unloading {len(paths)} of them", cost_of(upline("unload", case, *paths))
    yield (
        f"adding those {ADDED_ROWS:,} rows, whose other sides are held",
        cost_of(upline("load", case, *paths)),
    )
    yield f"adding {ADDED_ROWS:,} rows of later days", cost_of(upline("load", case, data / "later.csv"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        data = parser.parse_args().folder or scratch / "files"
        if not (data / "later.csv").exists():
            data.mkdir(parents=True, exist_ok=True)
            write_files(data)
        try:
            list_seconds = None
            for step, cost in measure(data, scratch):
                list_seconds = list_seconds or cost.seconds
                ratio = cost.seconds / list_seconds
                print(
                    f"{step}: {cost.seconds:.1f} s, {cost.gigabytes:.1f} GB, {ratio:.2f} of the list's time",
                    flush=True,
                )
        finally:
            for case in scratch.glob("*/case.json"):
                Case(case.parent).stop()


if __name__ == "__main__":
    main()
