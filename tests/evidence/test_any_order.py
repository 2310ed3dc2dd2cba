"""The ledger is a function of the set of files, whatever was loaded and unloaded on the way."""

import random
from collections import Counter
from dataclasses import replace
from decimal import Decimal

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.evidence.cutting import covered, cuts, ledgers, write_cuts
from tests.loaders.desk import write
from upline.jobs.evidence.holdings import MATCH, HeldFile, Holdings
from upline.jobs.evidence.tables import open_matches
from upline.loaders.frames import stacked
from upline.loaders.matching.changes import change
from upline.loaders.reading import Reader
from upline.settings import CaseSettings

TRANSFERS = """MATCH (a)-[t:TRANSFER]->(b)
RETURN a.id, b.id, toString(t.amount), toString(date(t.timestamp)), 1 + size(coalesce(t.other_rows, []))"""


def rows_of(case, query):
    return list(case.query(query).itertuples(index=False, name=None))


@settings(max_examples=6)
@given(ledgers, st.lists(cuts(), min_size=5, max_size=7), st.integers(0, 999))
def test_the_graph_is_the_part_of_the_ledger_that_the_files_cover(
    new_case, tmp_path_factory, ledger, chosen, seed
):
    case, order = new_case(currency="CNY"), random.Random(seed)
    paths = write_cuts(tmp_path_factory.mktemp("cuts"), ledger, chosen)
    loaded = set()
    for cut in order.sample([*paths, *list(paths)[:3]], len(paths) + len(list(paths)[:3])):
        (case.unload if cut in loaded else case.load)(paths[cut])
        loaded ^= {cut}
        edges, expected, files = rows_of(case, TRANSFERS), covered(ledger, loaded), case.files()
        assert sorted((a, b, Decimal(amount), day) for a, b, amount, day, _ in edges) == expected
        assert (files["used"].sum(), files["read"].sum()) == (len(edges), sum(edge[4] for edge in edges))
        assert {id for (id,) in rows_of(case, "MATCH (a:Account) RETURN a.id")} == {
            end for t in expected for end in t[:2]
        }
        net = rows_of(case, "MATCH (a)-[n:NET_FLOW]->(b) RETURN a.id, b.id, toString(n.amount)")
        assert {(a, b): Decimal(amount) for a, b, amount in net} == net_flows(expected)


def net_flows(transfers):
    sums = Counter()
    for source, target, amount, _ in transfers:
        sums[source, target] += amount
        sums[target, source] -= amount
    return dict(+sums)


def messy_file(chance):
    """A statement or list that agrees with no other, so that every rule has something to do."""
    pick, accounts = chance.choice, ["11110001", "22220002", "33330003"]
    cards = [f"62220000000{account}" for account in accounts]
    own, time = chance.randrange(3), pick(["", " 10:00", " 10:02:30"])
    card, currency, listed = pick(["", cards[own]]), pick(["", "CNY"]), chance.random() < 0.2
    holder = pick([accounts[own], accounts[own], accounts[own], cards[own], ""])
    loose = chance.random() < 0.4

    def row():
        day, amount = f"2024-03-{pick([1, 1, 2, 4, 11, 12, 13, 25]):02}{time}", pick([5, 5, 5, 7, 9, 11])
        if listed:
            return f"{pick(accounts)},{pick(accounts + cards)},{amount},{day}"
        other = pick(accounts * 2 + cards + ["", "2222****0002"] * loose)
        memo = pick(["", "", "", "冲正", "财付通", f"to {pick(accounts + cards)}"]) if loose else ""
        funding = pick(["", "", "(0001)"]) if loose else ""
        side, balance = pick(["in", "out"]), pick(["", 1, 2])
        return f"{holder},{card},{day},{side},{amount},{other},{balance},{memo},{currency},{funding}"

    header = (
        "source,target,amount,time"
        if listed
        else "account,card,time,direction,amount,counterparty,balance,memo,currency,funding card"
    )
    return "\n".join([header, *(row() for _ in range(chance.randint(4, 25)))])


class Books:
    """Keeps a ledger by applying each change to it, as the graph does."""

    def __init__(self, parts):
        self.parts, self.held, self.transfers, self.accounts = parts, Holdings(CaseSettings()), set(), {}

    def become(self, after):
        step = change(self.parts, self.held.context, after.context)
        removed, added = (
            {str(sorted((k, v) for k, v in t.items() if v is not None)) for t in side.transfers.to_dicts()}
            for side in (step.before, step.after)
        )
        assert removed <= self.transfers
        self.transfers = self.transfers - removed | added
        self.accounts |= step.after.accounts.rows_by_key("id", unique=True)
        self.held = after.accounted(step)
        return self

    def summary(self):
        tallies = {number: file.tally for number, file in self.held.files.items()}
        return self.transfers, tallies, sorted(self.held.doubts.rows())


def holding(held, batches, numbers, rulings):
    exhibits = {exhibit.number: exhibit for batch in batches for exhibit in batch.exhibits}
    files = {number: held.files.get(number) or HeldFile(exhibits[number], "", "", "") for number in numbers}
    parties = stacked(batch.parties for batch in batches).filter(pl.col("file").is_in(list(numbers)))
    return replace(held, files=files, parties=parties, rulings=list(rulings))


@pytest.mark.parametrize("seed", range(8))
def test_small_changes_add_up_to_reconciling_everything_at_once(tmp_path, seed):
    chance = random.Random(seed)
    paths = write(tmp_path, *(messy_file(chance) for _ in range(7)))
    batches = list(Reader().batches(paths))
    parts = [batch.postings.lazy() for batch in batches]
    books, numbers, rulings = Books(parts), set(), []
    for number in chance.sample([*range(1, 8), 1, 2], 9):
        numbers ^= {number}
        for match in open_matches(books.held)[:1]:
            rulings.append(
                match | {"about": MATCH, "subject": match["match"], "holds": chance.random() < 0.5}
            )
        books.become(holding(books.held, batches, numbers, rulings))
    afresh = Books(parts).become(holding(Holdings(CaseSettings()), batches, numbers, rulings))
    assert books.summary() == afresh.summary()
    assert afresh.accounts.items() <= books.accounts.items()
