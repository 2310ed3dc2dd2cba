"""Reads and reconciles files with no database, so that the rules can be tested quickly."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

import polars as pl

from upline.loaders.exhibits import PARTIES
from upline.loaders.frames import stacked
from upline.loaders.layouts import Reading
from upline.loaders.matching.accounts import describe
from upline.loaders.matching.context import Context
from upline.loaders.matching.reconciling import Reconciled, reconcile
from upline.loaders.postings import REQUIRED
from upline.loaders.reading import Reader

LIST = "source,target,amount,timestamp\n"
STATEMENT = "account,time,direction,amount,counterparty,balance,reference,memo\n"


@dataclass
class Read:
    reader: Reader
    context: Context
    ledger: Reconciled

    @property
    def flows(self):
        """(source, target, amount as text), sorted."""
        rows = self.ledger.transfers.select("source", "target", "amount").rows()
        return sorted((source, target, f"{amount.normalize():f}") for source, target, amount in rows)

    @property
    def transfers(self):
        return self.ledger.transfers.sort("timestamp", "amount", "row").to_dicts()

    @property
    def times(self):
        return sorted(f"{t['timestamp'].replace(tzinfo=None)}" for t in self.transfers)

    @property
    def totals(self):
        sums = Counter()
        for transfer in self.transfers:
            sums[transfer["currency"]] += transfer["amount"]
        return {currency: f"{Decimal(total).normalize():f}" for currency, total in sums.items()}

    @property
    def outcomes(self):
        return Counter(self.ledger.rows["outcome"])

    def reasons(self, outcome):
        return dict(self.ledger.rows.filter(outcome=outcome).select("row", "reason").rows())

    @property
    def doubts(self):
        return sorted(self.ledger.doubts.select("kind", "counted_once").rows())

    @property
    def accounts(self):
        ids = pl.concat([self.ledger.transfers[end].cast(pl.String) for end in ("source", "target")])
        return describe(ids, self.ledger.endpoints, self.context).rows_by_key("id", named=True, unique=True)

    @property
    def refusal(self):
        (refusal,) = self.reader.refusals
        return str(refusal)

    @property
    def exhibit(self):
        (exhibit,) = self.context.exhibits.values()
        return exhibit


def write(folder, *contents):
    """A file for each text or bytes. Paths and frames pass through."""
    paths = []
    for content in contents:
        if isinstance(content, str | bytes):
            path = folder / f"{len(list(folder.iterdir()))}.csv"
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            content = path
        paths.append(content)
    return paths


def read_files(paths, timezone=None, currency=None, **options):
    reader = Reader(Reading(**options))
    batches = list(reader.batches(paths))
    exhibits = {exhibit.number: exhibit for batch in batches for exhibit in batch.exhibits}
    parties = stacked([pl.DataFrame(schema=PARTIES), *(batch.parties for batch in batches)])
    context = Context(exhibits, parties, timezone=timezone, currency=currency)
    postings = stacked([pl.DataFrame(schema=REQUIRED), *(batch.postings for batch in batches)])
    return Read(reader, context, reconcile(postings, context))
