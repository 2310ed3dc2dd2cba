"""Asking the graph, in Cypher or by a query's name."""

import difflib
import logging
import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from upline.api.base import CaseBase
from upline.errors import CaseError, InputError
from upline.graph import console, runs
from upline.graph.catalogue import NamedQuery, catalogue
from upline.graph.catalogue.answers import answer
from upline.graph.database import Graph
from upline.graph.state import State
from upline.graph.structure import has_structure
from upline.jobs.settled import reading

log = logging.getLogger("upline")


class Querying(CaseBase):
    @staticmethod
    def catalogue() -> dict[str, NamedQuery]:
        """The named queries, each with its `description`, `parameters` and `cypher`."""
        return dict(catalogue())

    def query(
        self,
        query: str,
        parameters: Mapping[str, Any] | None = None,
        *,
        limit: int | None = None,
        timeout: float = console.SECONDS,
    ) -> pd.DataFrame:
        """Run read-only Cypher, or a query from the catalogue.

        A result is cut at `limit` rows (a million; 1,000 if named), and then has `attrs["cut"]` set.
        """
        named, given = named_query(query), dict(parameters or {})

        def ask(graph: Graph, seen: State) -> console.Answer:
            if named is None:
                return console.ask(graph, query, given, limit or console.ROWS, timeout)
            if named.needs_structure:
                self._refresh_structure(graph, seen)
            if named.name == "suspects":
                _check_roles(graph, given.get("role"))
            return answer(
                graph, named, given | ({"limit": limit} if limit else {}), seen.settings.timezone, timeout
            )

        found = reading(self._workspace, ask)
        if found.cut and named and "$routes" in named.cypher:
            log.warning("The search was cut short, so there may be more. Raise the routes or the limit.")
        elif found.cut:
            log.warning(
                "The result was cut at %d rows. Narrow the query, or raise the limit.", len(found.rows)
            )
        table = pd.DataFrame(found.rows, columns=found.columns, dtype=object)
        # Whole numbers beside a null would otherwise become floats, and lose digits.
        table = table.apply(lambda c: c if c.hasnans and int in set(map(type, c)) else c.infer_objects())
        table.attrs["cut"] = found.cut
        return table

    def _refresh_structure(self, graph: Graph, seen: State) -> None:
        """Rings and uplines are inferred when first asked for, and again after any change."""
        _warn_if_stale(graph)
        if not has_structure(graph, seen):
            from upline.jobs.investigation.structure import infer_structure

            infer_structure(self._workspace, graph, seen)


def named_query(text: str) -> NamedQuery | None:
    """None for Cypher, which is never one word."""
    name = text.strip().lower().replace("_", "-")
    if not re.fullmatch(r"[\w-]{1,100}", name):
        return None
    if name not in catalogue():
        near = difflib.get_close_matches(name, catalogue(), n=1)
        hint = f"Did you mean {near[0]}?" if near else "`upline catalogue` lists them."
        raise InputError(f"There is no query called {text!r}. {hint}")
    return catalogue()[name]


def _warn_if_stale(graph: Graph) -> None:
    if (runs.current_run(graph) or {}).get("stale"):
        log.warning("The predicted roles are stale: transfers or labels have changed. Run `upline analyse`.")


def _check_roles(graph: Graph, role: Any) -> None:
    """An empty list of suspects must never be a typing slip."""
    run = runs.current_run(graph)
    if run is None:
        raise CaseError("The case hasn't been analysed yet. Run `upline analyse` first.")
    if role and str(role).strip().lower() not in map(str.lower, run["roles"]):
        raise InputError(f"The current run has no role {role!r}. Its roles are: {', '.join(run['roles'])}.")
    _warn_if_stale(graph)
