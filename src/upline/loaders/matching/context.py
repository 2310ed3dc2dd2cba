"""What the ledger depends on beside the postings: the files, people's rulings, and the case's settings."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from upline.loaders.cells.times import DAY, TIME
from upline.loaders.exhibits import PARTIES, Exhibit

# A file's hash, its sheet, and a row: a name for the row that holds in any case and order of loading.
RowKey = tuple[str, int, int]


@dataclass(frozen=True)
class Ruling:
    kind: str
    row: RowKey
    other_row: RowKey
    same: bool


@dataclass(frozen=True)
class Context:
    exhibits: Mapping[int, Exhibit] = field(default_factory=dict)
    parties: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=PARTIES))
    rulings: Sequence[Ruling] = ()
    # What people have said of whether an account is an intermediary.
    marks: Mapping[str, bool] = field(default_factory=dict)
    timezone: str | None = None
    currency: str | None = None

    @cached_property
    def cards(self) -> list[tuple[str, str]]:
        return self.parties.select("id", "card").drop_nulls().unique().rows()

    @cached_property
    def account_of(self) -> dict[str, str]:
        """For each number that is another name of an account, that account's id."""
        return one_name_each(self.cards)

    @cached_property
    def aliases(self) -> dict[str, list[str]]:
        numbers = defaultdict(list)
        for number, account in sorted(self.account_of.items()):
            numbers[account].append(number)
        return dict(numbers)

    @cached_property
    def periods(self) -> pl.DataFrame:
        """For each statement's `account`: its `file`, and its `first` and `last` time on the case's clock."""
        held = self.parties.filter(pl.col("zoned").is_not_null())
        ends = (self.local(pl.col(end), pl.col("zoned")).alias(end) for end in ("first", "last"))
        held = held.select("file", *ends, account=pl.col("id").replace(self.account_of))
        return held.group_by("file", "account").agg(pl.col("first").min(), pl.col("last").max())

    @cached_property
    def spans(self) -> pl.DataFrame:
        """The periods of statements and lists alike, by `file` and by `cover`: the account, or the list."""
        lists = [(e.number, list_cover(e.number), e.first, e.last, e.has_zoned) for e in self._lists()]
        schema = {
            "file": pl.Int32(),
            "cover": pl.String(),
            "first": TIME,
            "last": TIME,
            "zoned": pl.Boolean(),
        }
        of_lists = pl.DataFrame(lists, schema, orient="row").select(
            "file",
            "cover",
            *(self.local(pl.col(end), pl.col("zoned")).alias(end) for end in ("first", "last")),
        )
        return pl.concat([of_lists, self.periods.rename({"account": "cover"})])

    def _lists(self) -> list[Exhibit]:
        return [exhibit for exhibit in self.exhibits.values() if exhibit.is_list]

    @cached_property
    def seized(self) -> dict[str, str]:
        """Every number of the accounts whose statements are held, with its account."""
        accounts = self.periods["account"].unique().to_list()
        return {
            number: account for account in accounts for number in [account, *self.aliases.get(account, [])]
        }

    @cached_property
    def files(self) -> pl.DataFrame:
        """By position, the facts of the file with that number."""
        ranked = sorted(self.exhibits.values(), key=lambda exhibit: exhibit.key)
        facts: list[tuple] = [(0, False, "")] * (max(self.exhibits, default=0) + 1)
        for rank, exhibit in enumerate(ranked):
            facts[exhibit.number] = rank, exhibit.is_list, exhibit.reference_kind
        schema = {"rank": pl.Int64, "listed": pl.Boolean, "reference_kind": pl.Categorical}
        return pl.DataFrame(facts, schema | {"reference_kind": pl.String}, orient="row").cast(schema)  # type: ignore[arg-type]

    @cached_property
    def ruled_rows(self) -> pl.DataFrame:
        """The rulings whose two files are both in the case."""
        numbers = {exhibit.key: number for number, exhibit in self.exhibits.items()}
        rows = [
            (r.kind, r.same, numbers[r.row[:2]], r.row[2], numbers[r.other_row[:2]], r.other_row[2])
            for r in self.rulings
            if r.row[:2] in numbers and r.other_row[:2] in numbers
        ]
        places = dict.fromkeys(["file", "row", "other_file", "other_row"], pl.Int32)
        return pl.DataFrame(rows, {"kind": pl.String, "same": pl.Boolean, **places}, orient="row")

    def local(self, time: pl.Expr, zoned: pl.Expr) -> pl.Expr:
        """Microseconds on the case's wall clock."""
        if self.timezone in (None, "UTC"):
            return time.dt.epoch("us")
        wall = time.dt.replace_time_zone("UTC").dt.convert_time_zone(self.timezone).dt.replace_time_zone(None)
        return pl.when(zoned).then(wall).otherwise(time).dt.epoch("us")

    def instant(self, time: pl.Expr, zoned: pl.Expr) -> pl.Expr:
        """Microseconds in UTC. An hour that occurs twice is the first, and a skipped one is the next."""
        if self.timezone in (None, "UTC"):
            return time.dt.epoch("us")

        def placed(wall: pl.Expr) -> pl.Expr:
            return wall.dt.replace_time_zone(
                self.timezone, ambiguous="earliest", non_existent="null"
            ).dt.epoch("us")

        wall = pl.when(~zoned).then(time)
        skipped = pl.when(placed(wall).is_null()).then(wall + pl.duration(microseconds=DAY // 24))
        return pl.coalesce(placed(wall), placed(skipped), time.dt.epoch("us"))


def list_cover(number: int) -> str:
    # No account's id begins with a colon.
    return f":{number}"


def one_name_each(cards: Collection[tuple[str, str]]) -> dict[str, str]:
    """Numbers that rows name together are one account, known by the least that isn't a card's."""
    linked: dict[str, set[str]] = defaultdict(set)
    for account, card in cards:
        linked[account].add(card)
        linked[card].add(account)
    card_numbers = {card for _, card in cards}
    names: dict[str, str] = {}
    for number in sorted(linked, key=lambda number: (number in card_numbers, number)):
        if number not in names:
            names |= dict.fromkeys(_reachable(number, linked), number)
    return {number: name for number, name in names.items() if number != name}


def _reachable(start: str, linked: Mapping[str, Collection[str]]) -> set[str]:
    found, fresh = {start}, [start]
    while fresh:
        further = set(linked[fresh.pop()]) - found
        found |= further
        fresh += further
    return found
