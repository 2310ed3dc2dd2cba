"""The accounting of files, as tables."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import pandas as pd
import polars as pl

from upline.graph.database import Row
from upline.jobs.evidence.holdings import GROUPS, MATCH, HeldFile, Holdings
from upline.loaders.matching.reconciling import DOUBTS, DUPLICATE, USED
from upline.loaders.matching.tally import total
from upline.loaders.postings import EXCLUDED, REJECTED

FILES = [
    "file", "name", "layout", "account", "first", "last", "read", *GROUPS,
    "totals", "breaks", "doubtful", "warnings", "sha256", "archive_sha256", "loaded", "author",
]  # fmt: skip
TOTALS = [
    "file", "name", "currency", "in_rows", "in", "out_rows", "out", "rows", "total",
    "used", "duplicate", "excluded", "rejected_rows",
]  # fmt: skip
MATCHES = ["match", "ruling", *DOUBTS, "why", "author", "at", "reason"]
WHY = {
    "repeat": "Two files hold alike rows, and no period, reference or balance tells a repeat from a twin.",
    "late": "The rows agree on parties and amount, but not on the time. A bank may have posted late.",
    "unnamed": "One row names both accounts. The other shows one only as a mask, a name or a processor.",
    "wallet": "A bank's payment to a processor may have funded this wallet payment.",
}


def files_table(holdings: Holdings, numbers: Iterable[int]) -> pd.DataFrame:
    doubts = Counter(
        number for pair in holdings.doubts.select("file", "other_file").rows() for number in set(pair)
    )
    rows = [_file_row(holdings.files[number], holdings) | {"doubtful": doubts[number]} for number in numbers]
    return pd.DataFrame(rows, columns=FILES)


def _file_row(file: HeldFile, holdings: Holdings) -> Row:
    exhibit = file.exhibit
    accounts = sorted({holdings.context.account_of.get(number, number) for number in exhibit.accounts})
    zone = ZoneInfo(holdings.settings.timezone or "UTC") if exhibit.has_zoned else None
    return file.counts() | {
        "file": exhibit.number,
        "name": exhibit.name,
        "layout": exhibit.layout,
        "account": f"{len(accounts):,} accounts" if len(accounts) > 1 else next(iter(accounts), None),
        "first": _day(exhibit.first, zone),
        "last": _day(exhibit.last, zone),
        "totals": "; ".join(
            _totals_in_words(line, exhibit.is_list) for line in _totals(file) if line["rows"]
        ),
        "breaks": exhibit.breaks,
        "warnings": "; ".join(exhibit.warnings),
        "sha256": exhibit.listed_sha256,
        "archive_sha256": None
        if exhibit.original_sha256 == exhibit.listed_sha256
        else exhibit.original_sha256,
        "loaded": file.loaded,
        "author": file.author,
    }


def _day(time: datetime | None, zone: ZoneInfo | None) -> str | None:
    if time is None:
        return None
    return (time.replace(tzinfo=UTC).astimezone(zone) if zone else time).date().isoformat()


def totals_table(holdings: Holdings) -> pd.DataFrame:
    return pd.DataFrame([line for file in holdings.files.values() for line in _totals(file)], columns=TOTALS)


def _totals(file: HeldFile) -> Iterable[Row]:
    for currency in sorted({currency for outcome, currency, _ in file.tally if outcome in GROUPS}):
        moved = {
            side: total(file.tally, USED, DUPLICATE, currency=currency, side=side)
            for side in ("in", "out", None)
        }
        yield {
            "file": file.exhibit.number,
            "name": file.exhibit.name,
            "currency": currency,
            **{f"{side}_rows": moved[side].rows for side in ("in", "out")},
            **{side: moved[side].amount for side in ("in", "out")},
            "rows": moved[None].rows,
            "total": moved[None].amount,
            **{
                group: total(file.tally, group, currency=currency).amount
                for group in (USED, DUPLICATE, EXCLUDED)
            },
            "rejected_rows": total(file.tally, REJECTED, currency=currency).rows,
        }


def _totals_in_words(line: Row, is_list: bool) -> str:
    amounts = _money(line["total"]) if is_list else f"in {_money(line['in'])} out {_money(line['out'])}"
    return f"{line['currency']} {amounts}".strip()


def _money(amount: Decimal) -> str:
    whole, _, fraction = f"{amount:,f}".partition(".")
    return f"{whole}.{fraction.rstrip('0'):0<2}"


def periods_table(holdings: Holdings) -> pd.DataFrame:
    names = {number: file.exhibit.name for number, file in holdings.files.items()}
    periods = holdings.context.periods.sort("account", "first", "file").select(
        "account",
        "file",
        pl.col("file").replace_strict(names, default=None, return_dtype=pl.String).alias("name"),
        pl.col("first", "last").cast(pl.Datetime("us")).dt.date(),
    )
    return pd.DataFrame(periods.rows(), columns=periods.columns)


def open_matches(holdings: Holdings) -> list[Row]:
    """Each doubtful match, under a name that holds whatever the order of loading."""
    matches = holdings.doubts.sort("time", "file", "row").to_dicts()
    for match in matches:
        ends = (match["file"], match["row"]), (match["other_file"], match["other_row"])
        match["rows"] = json.dumps([(*holdings.files[file].exhibit.key, row) for file, row in ends])
        match["match"] = hashlib.sha256(match["rows"].encode()).hexdigest()[:10]
    return matches


def ruled_matches(holdings: Holdings) -> list[Row]:
    numbers = {file.exhibit.key: number for number, file in holdings.files.items()}
    matches = []
    for ruling in holdings.in_force(MATCH):
        files = [numbers.get((sha256, sheet)) for sha256, sheet, _ in json.loads(ruling["rows"])]
        seen = json.loads(ruling["seen"])
        seen |= {name: datetime.fromisoformat(seen[name]) for name in ("time", "other_time")}
        verdict = {"ruling": "confirmed" if ruling["holds"] else "rejected", "counted_once": ruling["holds"]}
        place = {
            "match": ruling["subject"],
            "file": files[0],
            "other_file": files[1],
            "amount": Decimal(seen["amount"]),
        }
        matches += [] if None in files else [ruling | seen | verdict | place]
    return matches


def matches_table(holdings: Holdings, ruled: bool) -> pd.DataFrame:
    matches = open_matches(holdings) + (ruled_matches(holdings) if ruled else [])
    return pd.DataFrame([match | {"why": WHY[match["kind"]]} for match in matches], columns=MATCHES)
