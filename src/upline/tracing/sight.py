"""Which ends of a transfer the records let us see into."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from upline.ledger.arrays import DAY, Ledger

ENDS = {"source": "target", "target": "source"}


def unseen_ends(ledger: Ledger, statements: Sequence[Sequence]) -> dict[str, np.ndarray]:
    """`source_unseen` and `target_unseen`. `statements` has rows of account, first day and last day.

    We see into a payee if its statement shows the transfer, or a transfer list shows it paying; and
    likewise into a payer. Following money through any other account would invent links.
    """
    covered = {end: _days_outside(ledger, end, statements) for end in ENDS}
    # A statement's days are on its bank's clock, which may be a day off the case's.
    listed = (covered["source"] > 1) & (covered["target"] > 1)
    unseen = {}
    for end, opposite in ENDS.items():
        in_lists = np.zeros(len(ledger.accounts), bool)
        in_lists[getattr(ledger, opposite)[listed]] = True
        stated = _is_stated(ledger, end, covered[end] <= 0)
        unseen[f"{end}_unseen"] = ~(stated | in_lists[getattr(ledger, end)])
    return unseen


def _days_outside(ledger: Ledger, end: str, statements: Sequence[Sequence]) -> np.ndarray:
    """How far each transfer lies outside the period of that end's statements."""
    if not statements:
        return np.full(len(ledger), np.inf, np.float32)
    ids, firsts, lasts = zip(*statements, strict=True)
    first, last = np.full((2, len(ledger.accounts)), np.inf)
    held = ledger.accounts.positions(pl.Series(ids))
    first[held], last[held] = firsts, lasts
    account, day = getattr(ledger, end), ledger.local_time // DAY
    return np.maximum(first[account] - day, day - last[account])


def _is_stated(ledger: Ledger, end: str, in_period: np.ndarray) -> np.ndarray:
    """A period can have holes, which show where the only row is the other end's."""
    if "one_row" not in ledger.details:
        return in_period
    own, other = (~np.isnan(ledger.details[f"{name}_balance"]) for name in (end, ENDS[end]))
    return own | (in_period & ~(other & ledger.details["one_row"]))
