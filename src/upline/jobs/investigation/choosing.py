"""Which transfers a trace starts from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from upline.errors import InputError
from upline.graph.catalogue.parameters import period
from upline.graph.database import Graph, Row
from upline.graph.lookup import account_id
from upline.graph.trails import cited_transfers, file_names
from upline.ledger.arrays import Ledger


@dataclass(frozen=True)
class Choice:
    """The payments of `accounts` or, backward, their receipts. Every other field narrows them."""

    accounts: Sequence[str] = ()
    transfers: Sequence[str] = ()  # as FILE:ROW
    counterparty: str | None = None
    since: Any = None
    until: Any = None
    backward: bool = False

    def resolved(self, graph: Graph) -> tuple[list[str], str | None]:
        if not self.accounts and not self.transfers:
            raise InputError("Name an account to trace from, or transfers as FILE:ROW.")
        other = None if self.counterparty is None else account_id(graph, self.counterparty)
        return [account_id(graph, account) for account in self.accounts], other

    def mask(self, graph: Graph, ledger: Ledger) -> np.ndarray:
        accounts, other = self.resolved(graph)
        own_end, other_end = (
            (ledger.target, ledger.source) if self.backward else (ledger.source, ledger.target)
        )
        chosen = in_period(ledger, self.since, self.until) & (own_end != other_end) & (ledger.amount > 0)
        if accounts:
            chosen &= ledger.accounts.ids.is_in(accounts).to_numpy()[own_end]
        if other:
            chosen &= (ledger.accounts.ids == other).to_numpy()[other_end]
        if self.transfers:
            chosen &= self._cited(graph, ledger, accounts)
        return chosen

    def _cited(self, graph: Graph, ledger: Ledger, accounts: list[str]) -> np.ndarray:
        names = file_names(graph)
        places = {text: _place(text, names) for text in self.transfers}
        found = cited_transfers(graph, accounts, self.backward, list(places.values()))
        for text, place in places.items():
            if not any(place in transfer["places"] for transfer in found):
                whose = f"{'receipt' if self.backward else 'payment'} of {', '.join(accounts)}"
                raise InputError(
                    f"{text} is not a {whose if accounts else 'transfer'}. The query `transfers` lists them."
                )
        cited = np.zeros(len(ledger), bool)
        for transfer in found:
            # Transfers that are alike in every way can stand for each other.
            cited[next(row for row in _alike(ledger, transfer) if not cited[row])] = True
        return cited


def in_period(ledger: Ledger, since: Any, until: Any) -> np.ndarray:
    inside = np.ones(len(ledger), bool)
    for edge, keeps in zip(period(since, until, ledger.timezone), (np.greater_equal, np.less), strict=True):
        if edge:
            inside &= keeps(ledger.time, round(edge.timestamp() * 10**6))
    return inside


def _place(text: str, names: dict[int, str]) -> list[int]:
    parts = re.fullmatch(r"(.+):(\d{1,10})", text.strip())
    if not parts:
        raise InputError(f"Give a transfer as FILE:ROW, such as march.csv:17, not {text!r}.")
    files = [number for number, name in names.items() if parts[1] in (str(number), name, name.split("/")[-1])]
    if len(files) != 1:
        raise InputError(
            f"{len(files) or 'No'} files are called {parts[1]}. Give a number from `upline files`."
        )
    return [files[0], int(parts[2])]


def _alike(ledger: Ledger, transfer: Row) -> np.ndarray:
    rows = np.arange(*np.searchsorted(ledger.time, [transfer["time"], transfer["time"] + 1]))
    source, target = ledger.accounts.positions(pl.Series([transfer["source"], transfer["target"]]))
    same = (ledger.source[rows] == source) & (ledger.target[rows] == target)
    same &= ledger.amount[rows] == transfer["amount"]
    same &= ledger.currency[rows] == ledger.currencies.index(transfer["currency"])
    for order in {"source_order", "target_order"} & set(ledger.details):
        same &= ledger.details[order][rows] == transfer[order]
    return rows[same]
