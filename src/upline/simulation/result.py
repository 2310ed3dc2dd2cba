"""A simulated case: the records that an investigator would seize, and the truth behind them."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from upline.simulation.world import DAY, HOUR, PURPOSES, ROLES, Payments, World

FIRST_MONDAY = 16_440 * DAY  # 5 January 2015
ROWS_AT_ONCE = 1_000_000
ISO_UTC = "%Y-%m-%dT%H:%M:%SZ"
BANKS = ("Example Bank", "Sample Savings", "Model Mutual", "Specimen Trust")
MEMOS = pl.Series([None if purpose in ("ring", "everyday") else purpose for purpose in PURPOSES])


class SimulatedCase:
    def __init__(self, world: World, payments: Payments) -> None:
        self.scenario, self.timezone, self.currency = world.scenario, world.timezone, world.currency
        self._world, self._payments = world, payments
        rng, size = np.random.default_rng([world.scenario.seed, 2]), len(world.role)
        self._ids = pl.Series("account", rng.choice(9 * 10**11, size, replace=False) + 10**11).cast(pl.String)
        self._start = FIRST_MONDAY + int(rng.integers(400)) * 7 * DAY - int(world.utc_offset * HOUR)
        self._person = rng.permutation(size)[world.holder] + 1
        self._bank = rng.integers(len(BANKS), size=size)

    @cached_property
    def transfers(self) -> pl.DataFrame:
        """source, target, amount (a decimal), timestamp (UTC) and currency, in time order."""
        return self._transfers(slice(None))

    @cached_property
    def accounts(self) -> pl.DataFrame:
        """account, name, id_number, bank and has_statement."""
        return self._accounts.sort("account")

    @cached_property
    def roles(self) -> pl.DataFrame:
        """account and role: a row for each true role, the main one first."""
        world = self._world
        main = pl.DataFrame({"account": self._ids, "role": self._role_names(world.role * self._involved)})
        second = world.second_role[world.holder] * self._involved
        others = pl.DataFrame({"account": self._ids, "role": self._role_names(second)}).filter(second > 0)
        return pl.concat([main, others]).unique(maintain_order=True).sort("account", maintain_order=True)

    @cached_property
    def main_roles(self) -> pl.DataFrame:
        """account and role: one row for each account."""
        return self.roles.unique("account", keep="first", maintain_order=True)

    @cached_property
    def tree(self) -> pl.DataFrame:
        """account, upline (that person's first card), ring and holder (the holder's id_number)."""
        world = self._world
        upline = np.where(world.upline >= 0, world.upline, world.upline[world.holder])
        columns = {
            "account": self._ids,
            "upline": self._ids.gather(_null_unless(upline, self._involved & (upline >= 0))),
            "ring": _null_unless(world.ring + 1, self._involved),
            "holder": self._accounts["id_number"],
        }
        return pl.DataFrame(columns).sort("account")

    @cached_property
    def labels(self) -> pl.DataFrame:
        """account and role, as an investigator has them: some accounts, one role each, a few wrong."""
        rng, truth = np.random.default_rng([self.scenario.seed, 3]), self.main_roles
        wanted = (pl.len().over("role") * self.scenario.labelled).ceil()
        at_least = 3 if self.scenario.labelled else 0
        known = truth[rng.permutation(len(truth))]
        known = known.filter(pl.int_range(pl.len()).over("role") < wanted.clip(at_least))
        # A wrong label names the role of some other labelled account, so common roles are the usual mistake.
        role = known["role"].to_numpy().astype(str)
        for row in np.flatnonzero(rng.random(len(known)) < self.scenario.mislabelled):
            others = role[role != role[row]]
            role[row] = rng.choice(others) if len(others) else role[row]
        return known.with_columns(role=pl.Series(role, dtype=pl.String)).sort("account")

    def write(self, folder: Path, statements: bool = False) -> Path:
        """The records, labels.csv, and the answers in truth/. Returns the records' path."""
        (folder / "truth").mkdir(parents=True, exist_ok=True)
        self.labels.write_csv(folder / "labels.csv")
        self.roles.write_csv(folder / "truth/roles.csv")
        self.tree.write_csv(folder / "truth/tree.csv")
        records = folder / ("statements" if statements else "transfers.csv")
        (self.write_statements if statements else self.write_transfers)(records)
        return records

    def write_transfers(self, path: Path) -> None:
        with path.open("wb") as file:
            for first in range(0, len(self._payments.time), ROWS_AT_ONCE):
                rows = self._transfers(slice(first, first + ROWS_AT_ONCE))
                rows.write_csv(file, include_header=first == 0, datetime_format=ISO_UTC)

    def write_statements(self, folder: Path, accounts: Iterable[str] | None = None) -> list[Path]:
        """A file for each of `accounts`, by default those whose statements were seized."""
        wanted = self._world.seized if accounts is None else self._ids.is_in(list(accounts)).to_numpy()
        parties = np.r_[self._payments.source, self._payments.target]
        postings = np.flatnonzero(wanted[parties])
        postings = postings[np.argsort(parties[postings], kind="stable")]
        owners, starts = np.unique(parties[postings], return_index=True)
        folder.mkdir(parents=True, exist_ok=True)
        paths = [folder / f"{self._ids[owner]}.csv" for owner in owners.tolist()]
        for owner, path, own in zip(owners.tolist(), paths, np.split(postings, starts[1:]), strict=False):
            rows = np.sort(own % len(self._payments.time))
            self._statement(owner, rows).write_csv(path, datetime_format=ISO_UTC)
        return paths

    def _statement(self, owner: int, rows: np.ndarray) -> pl.DataFrame:
        source, target, time, cents, purpose = (column[rows] for column in self._payments)
        paid = source == owner
        change = np.cumsum(np.where(paid, -cents, cents))
        opening = max(0, -change.min()) + int(self._world.wage * self._world.wealth[owner] * 100)
        other = np.where(paid, target, source)
        columns = {
            "timestamp": self._instants(time),
            "direction": np.where(paid, "out", "in"),
            "amount": _money(cents),
            "currency": self.currency,
            "balance": _money(opening + change),
            "counterparty": self._ids.gather(other),
            "counterparty_name": self._accounts["name"].gather(other),
            "memo": MEMOS.gather(purpose),
            "reference": "T" + pl.Series(rows + 1).cast(pl.String).str.zfill(9),
        }
        return self._accounts[owner].drop("has_statement").join(pl.DataFrame(columns), how="cross")

    def _transfers(self, rows: slice) -> pl.DataFrame:
        source, target, time, cents, _ = (column[rows] for column in self._payments)
        columns = {
            "source": self._ids.gather(source),
            "target": self._ids.gather(target),
            "amount": _money(cents),
            "timestamp": self._instants(time),
        }
        return pl.DataFrame(columns).with_columns(currency=pl.lit(self.currency))

    def _instants(self, time: np.ndarray) -> pl.Series:
        return pl.Series((time.astype(np.int64) + self._start) * 10**6).cast(pl.Datetime("us", "UTC"))

    @cached_property
    def _accounts(self) -> pl.DataFrame:
        person = pl.Series(self._person).cast(pl.String).str.zfill(6)
        columns = {
            "account": self._ids,
            "name": "Simulated Holder " + person,
            "id_number": "SIM" + person,
            "bank": pl.Series(BANKS).gather(self._bank),
            "has_statement": self._world.seized,
        }
        return pl.DataFrame(columns)

    @cached_property
    def _involved(self) -> np.ndarray:
        """A card has a role only if ring money is seen on it, whoever holds it."""
        ring_money = self._payments.purpose == PURPOSES.index("ring")
        involved = np.zeros(len(self._ids), bool)
        involved[self._payments.source[ring_money]] = involved[self._payments.target[ring_money]] = True
        return involved

    def _role_names(self, roles: np.ndarray) -> pl.Series:
        if self.scenario.members_only:
            roles = np.where(roles > 0, ROLES.index("member"), 0)
        return pl.Series(ROLES).gather(roles)


def _money(cents: np.ndarray) -> pl.Series:
    return (pl.Series(cents).cast(pl.Decimal(38, 2)) / 100).cast(pl.Decimal(18, 2))


def _null_unless(values: np.ndarray, known: np.ndarray) -> pl.Series:
    return pl.Series(values).scatter(np.flatnonzero(~known), None)
