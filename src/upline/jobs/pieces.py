"""Parts of a job that don't depend on each other: done in turn here, or spread over workers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from upline.graph.database import Graph
from upline.graph.state import State
from upline.jobs.case_graph import case_graph, case_labels
from upline.ml.inputs import Arrays, CaseGraph, Labels
from upline.progress import stage

Call = dict[str, Any]  # keyword arguments that JSON can carry
Piece = Callable[..., Arrays]
Spreader = Callable[["View", str, Piece, Sequence[Call]], list[Arrays]]
PIECES: dict[str, Piece] = {}


@dataclass
class View:
    """One revision of the case. A worker keeps it from one piece of a job to the next."""

    graph: Graph
    state: State
    memo: dict[str, Any] = field(default_factory=dict)  # whatever else is worth not reading twice

    @cached_property
    def case(self) -> CaseGraph:
        return case_graph(self.graph, self.state)

    @cached_property
    def labels(self) -> Labels:
        return case_labels(self.graph, self.case)


def piece(function: Piece) -> Piece:
    """Lets workers run `function(view, **call)`, which must give the same arrays wherever it runs."""
    PIECES[piece_name(function)] = function
    return function


def piece_name(function: Piece) -> str:
    return f"{function.__module__}:{function.__name__}"


def spread(view: View, title: str, function: Piece, calls: Sequence[Call]) -> list[Arrays]:
    """The result of each call, in order.

    On a worker the job is left here while the pieces run, and is then run again from its start. So give
    all calls at once, from the job's own thread, and do nothing before that is costly or can't be repeated.
    """
    return _spreader.get()(view, title, function, calls)


@contextmanager
def spread_by(spreader: Spreader) -> Iterator[None]:
    token = _spreader.set(spreader)
    try:
        yield
    finally:
        _spreader.reset(token)


def in_turn(view: View, title: str, function: Piece, calls: Sequence[Call]) -> list[Arrays]:
    results = []
    with stage(title, len(calls)) as advance:
        for call in calls:
            results.append(function(view, **call))
            advance(1)
    return results


_spreader: ContextVar[Spreader] = ContextVar("spreader", default=in_turn)
