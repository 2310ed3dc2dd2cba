"""Traces money through the case, and says whose statements would take the trail further."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import polars as pl

from upline.errors import CaseError, InputError
from upline.graph.database import Graph
from upline.graph.state import State
from upline.graph.structure import suspect_accounts
from upline.graph.trails import described
from upline.jobs.investigation.choosing import Choice, in_period
from upline.jobs.investigation.ledger_copy import full_ledger
from upline.jobs.workspace import Workspace
from upline.ledger.arrays import Ledger
from upline.tracing.books import books_of
from upline.tracing.trail import Trail, check_method, follow, methods, paid_to

MOST_HOPS = 8
_DESCRIBED = dict.fromkeys(["account", "name", "bank", "kind", "role"], pl.String) | {
    "has_statement": pl.Boolean
}
REASONS = {
    "no statement": "Ask its bank for the statement.",
    "outside statement": "Its statement doesn't show this money arriving. Ask for the missing period.",
    "gap in statement": "Its balance falls by more than its rows explain. Ask for a complete statement.",
    "intermediary": "Ask it who was behind these payments.",
    "masked": "Its number is masked. Ask the other party's bank for it in full.",
    "unnamed": "It has no number. Ask the other party's bank who it was.",
}


@dataclass(frozen=True)
class Tracer:
    workspace: Workspace
    graph: Graph
    seen: State

    def trace(self, choice: Choice, method: str) -> pl.DataFrame:
        if method == "all":
            return self._side_by_side(self._follow(choice, methods(choice.backward)))
        table = _reached(self._follow(choice, [method])[method])
        table = table.join(
            self._described(table).select("account", "name", "role"), on="account", maintain_order="left"
        )
        return table.rename({"received": "paid", "holds": "supplied"} if choice.backward else {})

    def flows(self, choice: Choice, method: str, hops: int, widest: int) -> pl.DataFrame:
        if not 1 <= hops <= MOST_HOPS or widest < 1:
            raise InputError(f"Flows show 1 to {MOST_HOPS} hops, and at least one account at each.")
        return pl.concat(trail.flows(widest) for trail in self._follow(choice, [method], hops)[method])

    def requests(self, choice: Choice, method: str, role: str | None) -> pl.DataFrame:
        """Ranked by the traced money that we lose sight of or, with nothing to trace, by suspects' money."""
        if choice.accounts or choice.transfers:
            return self._requests_after(self._follow(choice, [method])[method])
        ledger = full_ledger(self.workspace, self.graph, self.seen)
        found = paid_to(ledger, self._suspect_money(ledger, choice, role))
        return self._requests(found.with_columns(ends=pl.lit("")), ledger)

    def compared(self, choice: Choice, method: str) -> tuple[pl.DataFrame, pl.DataFrame]:
        """All methods side by side, and the requests by this one."""
        trails = self._follow(choice, [*methods(choice.backward), method])
        return self._side_by_side(trails), self._requests_after(trails[method])

    def _follow(self, choice: Choice, ways: Sequence[str], hops: int = 0) -> dict[str, list[Trail]]:
        """For each method, a trail in each currency."""
        for method in ways:
            check_method(method, choice.backward)
        ledger, chosen = self._start(choice)
        currencies = books_of(ledger, chosen)
        with ThreadPoolExecutor() as threads:
            walks = {
                method: [
                    threads.submit(follow, books, chosen, method, choice.backward, hops)
                    for books in currencies
                ]
                for method in dict.fromkeys(ways)
            }
        return {method: [walk.result() for walk in own] for method, own in walks.items()}

    def _requests_after(self, trails: list[Trail]) -> pl.DataFrame:
        found = _reached(trails).select("account", "currency", "first_at", "last_at", "ends", amount="unseen")
        return self._requests(found, trails[0].books.ledger)

    def _requests(self, found: pl.DataFrame, ledger: Ledger) -> pl.DataFrame:
        found = found.filter(pl.col("amount") > 0)
        found = found.join(self._described(found), on="account")
        worth = pl.col("amount") * pl.col("currency").replace_strict(ledger.scales, return_dtype=pl.Float64)
        found = found.filter(pl.col("kind") != "cash").sort(worth, "account", descending=[True, False])
        return found.select(
            *("account", "name", "bank", "role", "amount", "currency"),
            since=pl.col("first_at").dt.date(),
            until=pl.col("last_at").dt.date(),
            reason=_reason(),
            request=_reason().replace_strict(REASONS, return_dtype=pl.String),
        )

    def _suspect_money(self, ledger: Ledger, choice: Choice, role: str | None) -> np.ndarray:
        suspects = suspect_accounts(self.graph)
        if not suspects["account"]:
            raise CaseError(
                "The case has no suspects yet. Run `upline analyse`, or name an account to trace."
            )
        pairs = zip(suspects["account"], suspects["role"], strict=True)
        payers = [account for account, held in pairs if role is None or held.lower() == role.lower()]
        if not payers:
            raise InputError(
                f"No suspect has the role {role!r}. Use one of: {', '.join(sorted(set(suspects['role'])))}."
            )
        unseen = ledger.details["target_unseen"] | ~ledger.accounts.can_be_suspect[ledger.target]
        paid = ledger.accounts.ids.is_in(payers).to_numpy()[ledger.source] & (ledger.source != ledger.target)
        return paid & unseen & in_period(ledger, choice.since, choice.until)

    def _side_by_side(self, trails: dict[str, list[Trail]]) -> pl.DataFrame:
        held = pl.concat(_reached(own).with_columns(method=pl.lit(method)) for method, own in trails.items())
        table = held.group_by("account", "currency").agg(
            *(pl.col("holds").filter(pl.col("method") == method).sum().alias(method) for method in trails),
            ends=pl.col("ends").get(pl.col("holds").arg_max()),
        )
        table = table.join(self._described(table), on="account")
        table = table.sort("currency", pl.max_horizontal(*trails), "account", descending=[False, True, False])
        return table.select("account", *trails, "currency", "ends", "name", "role")

    def _start(self, choice: Choice) -> tuple[Ledger, np.ndarray]:
        choice.resolved(self.graph)  # a mistyped account fails before the long read
        ledger = full_ledger(self.workspace, self.graph, self.seen)
        chosen = choice.mask(self.graph, ledger)
        if not chosen.any():
            what, hint = ("receipts", "Leave out") if choice.backward else ("payments", "Try")
            raise InputError(f"There are no such {what} to trace. {hint} --backward, or choose more widely.")
        return ledger, chosen

    def _described(self, table: pl.DataFrame) -> pl.DataFrame:
        rows = described(self.graph, table["account"].unique().to_list())
        return pl.DataFrame(rows, _DESCRIBED, orient="row")


def _reached(trails: list[Trail]) -> pl.DataFrame:
    return pl.concat(trail.accounts() for trail in trails)


def _reason() -> pl.Expr:
    return (
        pl.when(pl.col("kind") != "account")
        .then("kind")
        .when(~pl.col("has_statement"))
        .then(pl.lit("no statement"))
        .when(pl.col("ends").is_in(["no statement", ""]))
        .then(pl.lit("outside statement"))
        .otherwise(pl.lit("gap in statement"))
    )
