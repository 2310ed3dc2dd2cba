"""Traces money through the case, and says whose statements would take the trail further."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from upline.errors import CaseError, InputError
from upline.graph.database import Graph
from upline.graph.investigation import described, suspect_accounts
from upline.graph.state import State
from upline.jobs.investigation.choosing import Choice, in_period
from upline.jobs.investigation.ledger_copy import full_ledger
from upline.jobs.workspace import Workspace
from upline.ledger.arrays import Ledger
from upline.tracing.trail import METHODS, Trail, check_method, follow, paid_to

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
            return self._side_by_side(choice)
        check_method(method, choice.backward)
        table = _reached(follow(*self._start(choice), method, choice.backward))
        table = table.join(
            self._described(table).select("account", "name", "role"), on="account", maintain_order="left"
        )
        return table.rename({"received": "paid", "holds": "supplied"} if choice.backward else {})

    def flows(self, choice: Choice, method: str, hops: int, widest: int) -> pl.DataFrame:
        check_method(method, choice.backward)
        if not 1 <= hops <= MOST_HOPS or widest < 1:
            raise InputError(f"Flows show 1 to {MOST_HOPS} hops, and at least one account at each.")
        return pl.concat(
            trail.flows(widest) for trail in follow(*self._start(choice), method, choice.backward, hops)
        )

    def requests(self, choice: Choice, method: str, role: str | None) -> pl.DataFrame:
        """Ranked by the traced money that we lose sight of or, with nothing to trace, by suspects' money."""
        if choice.accounts or choice.transfers:
            check_method(method, choice.backward)
            ledger, chosen = self._start(choice)
            found = _reached(follow(ledger, chosen, method, choice.backward))
            found = found.select("account", "currency", "first_at", "last_at", "ends", amount="unseen")
        else:
            ledger = full_ledger(self.workspace, self.graph, self.seen)
            found = paid_to(ledger, self._suspect_money(ledger, choice, role)).with_columns(ends=pl.lit(""))
        found = found.filter(pl.col("amount") > 0).join(self._described(found), on="account")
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

    def _side_by_side(self, choice: Choice) -> pl.DataFrame:
        start = self._start(choice)
        methods = [method for method in METHODS if method != "libr" or not choice.backward]
        held = pl.concat(
            _reached(follow(*start, m, choice.backward)).with_columns(method=pl.lit(m)) for m in methods
        )
        table = held.group_by("account", "currency").agg(
            *(pl.col("holds").filter(pl.col("method") == m).sum().alias(m) for m in methods),
            ends=pl.col("ends").get(pl.col("holds").arg_max()),
        )
        table = table.join(self._described(table), on="account")
        table = table.sort("currency", pl.max_horizontal(methods), "account", descending=[False, True, False])
        return table.select("account", *methods, "currency", "ends", "name", "role")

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
