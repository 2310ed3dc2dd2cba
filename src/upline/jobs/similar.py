"""Finds the accounts whose walk vectors are most like one account's."""

from upline.graph import vectors
from upline.graph.database import Graph, Row
from upline.graph.lookup import account_id
from upline.graph.state import State
from upline.jobs.settled import reading
from upline.jobs.workspace import Workspace


def similar(workspace: Workspace, typed: str, limit: int) -> list[Row]:
    def read(graph: Graph, state: State) -> list[Row]:
        account = account_id(graph, typed)
        if not vectors.are_current(graph, state):
            from upline.jobs.pieces import View
            from upline.jobs.walks import prepare_vectors

            prepare_vectors(View(graph, state), seed=0)
        return vectors.most_similar(graph, account, limit)

    return reading(workspace, read)
