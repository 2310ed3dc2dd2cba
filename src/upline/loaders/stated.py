"""What a file states about itself, above its header and in its footers, and whether its rows agree."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal, InvalidOperation

import polars as pl

from upline.loaders.formats.sheet import Sheet
from upline.loaders.frames import optional
from upline.loaders.headers import Header
from upline.loaders.odd_rows import TOTAL
from upline.loaders.postings import OF_ANOTHER_PARTY, SKIPPED, stated_patterns


def stated_in(sheet: Sheet, header_row: int, header: Header) -> dict[str, str]:
    lines = ("\t".join(filter(None, map(str.strip, cells))) for cells in sheet.head[:header_row])
    return _facts("\n".join(lines), header) | sheet.stated


def _facts(text: str, header: Header) -> dict[str, str]:
    text = re.sub(OF_ANOTHER_PARTY, " ", text)
    found = {fact: re.search(pattern, text) for fact, pattern in stated_patterns(header).items() if text}
    return {fact: match[1].strip() for fact, match in found.items() if match and match[1]}


def disagreements(
    rows: pl.DataFrame, header: Header, stated: Mapping[int, Mapping[str, str]]
) -> Iterator[tuple[int, str]]:
    """(file, warning) for each stated count or total that the rows don't bear out."""
    notes = rows.filter(optional(rows, "verdict", pl.Categorical).eq_missing(SKIPPED))
    footers = {file: of_file for (file,), of_file in notes.group_by("file")}
    claiming = [file for file, facts in stated.items() if facts.keys() & {"rows", "paid_in", "paid_out"}]
    for (file,), of_file in rows.filter(pl.col("file").is_in([*claiming, *footers])).group_by("file"):
        footer = footers.get(file, notes.clear())
        lines = "\n".join(footer["line"].drop_nulls()) if len(footer) else ""
        read = of_file.filter(~pl.col("row").is_in(footer["row"].implode()))
        for warning in _check(read, footer, _facts(lines, header) | dict(stated[file])):
            yield file, warning


def _check(read: pl.DataFrame, footer: pl.DataFrame, facts: Mapping[str, str]) -> Iterator[str]:
    if facts.get("rows", "").isdecimal() and int(facts["rows"]) != len(read):
        yield f"it states {int(facts['rows']):,} rows, but holds {len(read):,}"
    # Banks differ on whether their totals include payments that failed.
    counted = read.filter(optional(read, "verdict", pl.Categorical).is_null())
    sums = [_in_and_out(read), _in_and_out(counted)]
    for side, (fact, words) in enumerate({"paid_in": "in", "paid_out": "out"}.items()):
        if (total := _number(facts.get(fact))) is not None and not any(_agree(total, s[side]) for s in sums):
            yield f"it states {total:,} {words}, but its rows add up to {sums[1][side]:,.2f}"
    possible = [value for paid_in, out in sums for value in (paid_in, out, paid_in + out, abs(paid_in - out))]
    totals = footer.filter(reason=TOTAL) if len(footer) else footer
    for row, *amounts in totals.select("row", "^(amount|debit|credit)$").rows():
        for total in {abs(amount) for amount in amounts if amount is not None}:
            if not any(_agree(total, value) for value in possible):
                yield f"row {row} states a total of {total.normalize():,f}, which its rows don't add up to"


def _in_and_out(rows: pl.DataFrame) -> tuple[float, float]:
    amount, outgoing = pl.col("amount").cast(pl.Float64), pl.col("outgoing")
    return rows.select(paid_in=amount.filter(~outgoing).sum(), out=amount.filter(outgoing).sum()).row(0)


def _agree(stated: Decimal, found: float) -> bool:
    return abs(float(stated) - found) <= 0.004 + found * 1e-13


def _number(text: str | None) -> Decimal | None:
    try:
        return Decimal(text.replace(",", "")) if text else None
    except InvalidOperation:
        return None
