"""Asks for what is slow the first time, before an analyst does."""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress

from upline.case import Case
from upline.errors import UplineError


def warm_up(case: Case, unless: Callable[[], bool]) -> None:
    """In the background, for as long as `unless` is false."""

    def ask() -> None:
        with suppress(UplineError):  # a page that needs the answer will say what is wrong
            for _answer in _answers(case):
                if unless():
                    return

    threading.Thread(target=ask, daemon=True).start()


def _answers(case: Case) -> Iterator[object]:
    """Whole-case sums are kept once read, and Neo4j plans each query only once."""
    summary = case.summary()
    if not summary["transfers"]:
        return
    yield case.timeline()
    yield case.role_flows()
    yield case.turnover()
    yield case.ring_chart()
    for account in case.suspects(limit=1)["account"]:
        yield case.largest_counterparties([account])
        yield case.timeline(account)
        yield case.neighbourhood([account])
        for query in "counterparties", "transfers", "upline", "downline":
            yield case.query(query, {"account": account})
        yield case.explain(account)
        yield case.trace_flows(account)
        yield case.compare_traces(account)
