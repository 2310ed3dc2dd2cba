"""Separate rings, as Leiden communities of the ties between suspects."""

from collections.abc import Sequence
from contextlib import suppress

from upline.errors import UplineError
from upline.graph import leases
from upline.graph.database import Graph

_PROJECT = """UNWIND $ties AS tie
RETURN gds.graph.project(
  $name, tie[0], tie[1], {relationshipProperties: {weight: tie[2]}},
  {undirectedRelationshipTypes: ['*'], readConcurrency: 1}
) AS made"""
# The seed holds on one thread only.
_LEIDEN = """CALL gds.leiden.stream(
  $name, {relationshipWeightProperty: 'weight', gamma: $resolution, randomSeed: 0, concurrency: 1}
) YIELD nodeId, communityId RETURN collect([nodeId, communityId]) AS found"""
_DROP = "CALL gds.graph.drop($name, false) YIELD graphName RETURN 1"
_NAME = "upline-ties"


def communities(graph: Graph, ties: Sequence[Sequence[float]], resolution: float) -> dict[int, int]:
    """The community of each end of these (one, other, weight) ties. A lower resolution gives fewer."""
    if not ties:
        return {}
    # One at a time and under one name, so that what a killed process left in Neo4j's heap is dropped.
    with leases.hold(graph, "communities"):
        graph.read(_DROP, name=_NAME)
        try:
            graph.read(_PROJECT, name=_NAME, ties=[list(tie) for tie in ties])
            return dict(graph.read(_LEIDEN, name=_NAME, resolution=resolution)[0]["found"])
        finally:
            with suppress(UplineError):  # a stopped server has dropped it already
                graph.read(_DROP, name=_NAME)
