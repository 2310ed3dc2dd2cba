"""Money between roles within a period, for which the sums that are kept per pair won't do."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from upline.graph.database import Graph, Row
from upline.graph.views.accounts import roles_by_account
from upline.graph.views.exact_amounts import PLACE_NAMES, as_rows, exact_transfers, named, summed
from upline.graph.views.flows import Period
from upline.ledger.arrays import SECOND, Ledger

_ENDS = "source", "target"


def between_roles(graph: Graph, ledger: Ledger, period: Period, apart: Sequence[str]) -> list[Row]:
    """The same rows as `flows.between_roles`."""
    start, end = (
        edge and np.searchsorted(ledger.time, round(edge.timestamp() * SECOND))
        for edge in (period.since, period.until)
    )
    pairs = named(summed(exact_transfers(ledger, slice(start, end)), *_ENDS, "currency"), ledger, *_ENDS)
    roles = roles_by_account(graph)
    groups = pairs.group_by(
        "currency",
        *(pl.when(pl.col(end).is_in(list(apart))).then(end) for end in _ENDS),
        **{
            f"{end}_role": pl.col(end).replace_strict(roles, default=None, return_dtype=pl.String)
            for end in _ENDS
        },
    ).agg(pl.sum("transfers", *PLACE_NAMES))
    return as_rows(groups)
