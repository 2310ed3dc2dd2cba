"""Summaries for pages and reports.

Amounts are exact, and per currency. `role` is a person's finding where there is one, or else the prediction.
"""

from collections.abc import Callable, Sequence
from copy import deepcopy
from datetime import date
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from upline.api.base import CaseBase
from upline.graph.catalogue.parameters import period
from upline.graph.database import Graph, Row
from upline.graph.lookup import account_id
from upline.graph.state import State
from upline.graph.suspects import LAWFUL_ROLES
from upline.graph.views import accounts, flows, scenes
from upline.graph.views.scenes import Scene
from upline.jobs.settled import reading
from upline.jobs.workspace import Workspace

if TYPE_CHECKING:
    from upline.ledger.arrays import Ledger

_STEP = "start", "step", "first", "last", "currency"


class Viewing(CaseBase):
    def summary(self) -> dict[str, Any]:
        """Counts, settings, `totals` per currency, accounts per role (rarest first), and the `run`."""

        def read(graph: Graph, state: State) -> Row:
            settings = {"timezone": state.settings.timezone, "currency": state.settings.currency}
            return deepcopy(_summary(graph, state)) | settings

        return reading(self._workspace, read)

    def account(self, account: str) -> dict[str, Any]:
        """Who holds the account with this number or card, and its known and predicted roles."""
        return reading(self._workspace, lambda g, _: accounts.profiles(g, [account_id(g, account)])[0])

    def profiles(self, ids: Sequence[str]) -> pd.DataFrame:
        """The same for many accounts, by their exact ids."""
        rows = reading(self._workspace, lambda graph, _: accounts.profiles(graph, list(ids)))
        return pd.DataFrame(rows, columns=list(accounts.COLUMNS))

    def turnover(self, ids: Sequence[str] | None = None) -> pd.DataFrame:
        """What each of these accounts, or of all, received from others and paid to others."""

        def read(graph: Graph, state: State) -> list[Row]:
            if ids is None:
                return _remembered(flows.turnover, graph, _moment(state)[:3], None)
            return flows.turnover(graph, ids)

        rows = reading(self._workspace, read)
        return pd.DataFrame(
            rows, columns=["account", "currency", "received", "paid", "transfers", "counterparties"]
        )

    def largest_counterparties(self, ids: Sequence[str], each: int = 5) -> pd.DataFrame:
        """Each account's largest counterparties in each currency."""
        rows = reading(self._workspace, lambda graph, _: flows.largest_counterparties(graph, ids, each))
        return pd.DataFrame(
            rows, columns=["account", "counterparty", "name", "received", "paid", "currency", "transfers"]
        )

    def largest_transfers(self, ids: Sequence[str], each: int = 5) -> pd.DataFrame:
        """Each account's largest transfers in each currency, with their files and rows."""
        rows = reading(self._workspace, lambda graph, _: flows.largest_transfers(graph, ids, each))
        return pd.DataFrame(
            rows,
            columns=["account", "timestamp", "source", "target", "amount", "currency", "memo", "file", "row"],
        )

    def role_changes(self) -> pd.DataFrame:
        """Accounts whose predicted role differs from the run before."""
        rows = reading(self._workspace, lambda graph, _: accounts.changed_roles(graph))
        return pd.DataFrame(
            rows, columns=["account", "name", "previous_role", "predicted_role", "role_score", "known_role"]
        )

    def role_flows(self) -> pd.DataFrame:
        """What the accounts of each role paid those of each role. The rows add up to all transfers."""
        rows = reading(self._workspace, lambda g, state: _remembered(flows.between_roles, g, _moment(state)))
        table = pd.DataFrame(rows, columns=["source_role", "target_role", "currency", "amount", "transfers"])
        return table.sort_values(["currency", "source_role", "target_role"], ignore_index=True)

    def timeline(self, account: str | None = None) -> pd.DataFrame:
        """By day, week or month: what an account received and paid, or else what each role received."""
        from upline.graph.views import timelines

        def read(graph: Graph, state: State) -> list[Row]:
            if account is not None:
                return timelines.of_account(graph, state, account_id(graph, account))
            if not _summary(graph, state)["transfers"]:
                return []
            return timelines.by_role(graph, state, lambda: _ledger(self._workspace, graph, state))

        columns = [*_STEP, "role" if account is None else "direction", "amount", "transfers"]
        return pd.DataFrame(reading(self._workspace, read), columns=columns)

    def neighbourhood(
        self,
        opened: Sequence[str],
        *,
        shown: Sequence[str] = (),
        hidden: Sequence[str] = (),
        currency: str | None = None,
        since: str | date | None = None,
        until: str | date | None = None,
        each: int = 10,
    ) -> Scene:
        """The `opened` accounts with their largest counterparties, and the smaller ones grouped by role."""

        def read(graph: Graph, state: State) -> Scene:
            within = flows.Period(*period(since, until, state.settings.timezone))
            money = currency or _main_currency(graph, state, [*opened, *shown])
            return scenes.neighbourhood(graph, opened, shown, hidden, money, within, each)

        return reading(self._workspace, read)

    def ring_chart(
        self,
        *,
        currency: str | None = None,
        since: str | date | None = None,
        until: str | date | None = None,
        each: int = 6,
    ) -> Scene:
        """The busiest accounts of each role that isn't a lawful one, and the rest of each role as a group.

        A period changes the sums and not who is named, so that two periods can be compared.
        """

        def read(graph: Graph, state: State) -> Scene:
            within = flows.Period(*period(since, until, state.settings.timezone))
            money, sizes = currency or _main_currency(graph, state, []), _ring_roles(graph, state)
            if not (within and _summary(graph, state)["transfers"]):
                return _remembered(_whole_ring, graph, _moment(state), tuple(sizes.items()), money, each)
            from upline.graph.views import periods

            sums = partial(periods.between_roles, graph, _ledger(self._workspace, graph, state), within)
            return scenes.ring(graph, sizes, money, each, sums)

        return reading(self._workspace, read)


def _whole_ring(graph: Graph, sizes: tuple[tuple[str, int], ...], currency: str, each: int) -> Scene:
    return scenes.ring(graph, dict(sizes), currency, each, partial(flows.between_roles, graph))


def _ring_roles(graph: Graph, state: State) -> dict[str, int]:
    roles = _summary(graph, state)["roles"]
    return {r["role"]: r["found"] + r["predicted"] for r in roles if r["role"].lower() not in LAWFUL_ROLES}


def _ledger(workspace: Workspace, graph: Graph, state: State) -> "Ledger":
    from upline.jobs.investigation.ledger_copy import full_ledger

    return full_ledger(workspace, graph, state)


def _summary(graph: Graph, state: State) -> Row:
    return _remembered(accounts.summary, graph, _moment(state))


def _main_currency(graph: Graph, state: State, ids: list[str]) -> str:
    totals = flows.turnover(graph, ids[:1]) or _summary(graph, state)["totals"]
    return totals[0]["currency"] if totals else ""


def _moment(state: State) -> tuple[Any, ...]:
    return state.case_id, state.revision, state.loads_begun, state.label_revision, state.run_id


@lru_cache(maxsize=16)
def _remembered(view: Callable[..., Any], graph: Graph, moment: tuple[Any, ...], *arguments: Any) -> Any:
    """A view of the whole case reads every pair of accounts, so it is kept until the case changes."""
    return view(graph, *arguments)
