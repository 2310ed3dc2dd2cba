"""Asking the graph."""

import logging
from collections.abc import Mapping
from typing import Any

import pandas as pd

from upline.api.base import CaseBase
from upline.graph import console
from upline.jobs.settled import reading

log = logging.getLogger("upline")


class Querying(CaseBase):
    def query(
        self,
        query: str,
        parameters: Mapping[str, Any] | None = None,
        *,
        limit: int = console.ROWS,
        timeout: float = console.SECONDS,
    ) -> pd.DataFrame:
        """Run read-only Cypher. A result of more than `limit` rows is cut, and has `attrs["cut"]` set."""
        answer = reading(
            self._workspace, lambda graph, _: console.ask(graph, query, parameters or {}, limit, timeout)
        )
        if answer.cut:
            log.warning("The result was cut at %d rows. Narrow the query, or raise the limit.", limit)
        table = pd.DataFrame(answer.rows, columns=answer.columns, dtype=object)
        # Whole numbers beside a null would otherwise become floats, and lose digits.
        table = table.apply(lambda c: c if c.hasnans and int in set(map(type, c)) else c.infer_objects())
        table.attrs["cut"] = answer.cut
        return table
