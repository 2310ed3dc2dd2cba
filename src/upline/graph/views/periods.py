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
    roles, keys = roles_by_account(graph), [pl.col("currency")]
    for side in _ENDS:
        role = pl.col(side).replace_strict(roles, default=None, return_dtype=pl.String)
        keys += [pl.when(pl.col(side).is_in(list(apart))).then(side), role.alias(f"{side}_role")]
    groups = pairs.group_by(keys).agg(pl.sum("transfers", *PLACE_NAMES))
    return as_rows(groups)
