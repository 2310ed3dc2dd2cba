"""Degree, betweenness and closeness on the money-flow network, as the role-recognition paper defines them."""

from collections.abc import Mapping

import numpy as np

from upline import settings
from upline.gds_jobs.projection import Network, money_flow_network
from upline.graph.database import Graph
from upline.graph.ledger_reads import StoredAccounts
from upline.progress import stage

NAMES = "in_degree", "out_degree", "degree", "betweenness", "closeness"
EXACT_UP_TO = 10_000  # accounts
SAMPLED_SOURCES = 1_024
# As whole columns, since sending rows would take far longer than the sums.
_DEGREE = """CALL gds.degree.stream(
  $name, {relationshipTypes: [$direction], relationshipWeightProperty: 'amount'}
) YIELD nodeId, score RETURN collect(nodeId) AS nodeId, collect(score) AS score"""


def is_estimated(accounts: int) -> bool:
    return accounts > EXACT_UP_TO


def measure(
    graph: Graph, accounts: StoredAccounts, scales: Mapping[str, float], flows: str | None = None
) -> dict[str, np.ndarray]:
    with stage("Measuring the network"), money_flow_network(graph, accounts, scales, flows) as network:
        if not network.edges:
            return {name: np.zeros(len(accounts)) for name in NAMES}
        received, paid = _degree(network, "PAID_BY"), _degree(network, "PAYS")
        measures = received, paid, received + paid, _betweenness(network, len(accounts)), _closeness(network)
    # Threads add in any order. Without the last digits, one case always gives one result.
    return {name: _twelve_digits(values) for name, values in zip(NAMES, measures, strict=True)}


def _degree(network: Network, direction: str) -> np.ndarray:
    columns = network.gds.run_cypher(_DEGREE, {"name": network.projected.name(), "direction": direction})
    return network.per_account(columns.iloc[0])


def _betweenness(network: Network, accounts: int) -> np.ndarray:
    sampled = is_estimated(accounts)
    paths = network.gds.betweenness_centrality.stream(
        network.projected,
        relationship_types=["PAYS"],
        sampling_size=SAMPLED_SOURCES if sampled else None,
        sampling_seed=0,
        concurrency=1 if sampled else settings.database_threads(),  # the seed holds on one thread only
    )
    unsampled = accounts / SAMPLED_SOURCES if sampled else 1
    return np.minimum(network.per_account(paths) * unsampled / max((accounts - 1) * (accounts - 2), 1), 1)


def _closeness(network: Network) -> np.ndarray:
    # GDS measures distances into an account, and the paper out of it.
    return network.per_account(
        network.gds.closeness_centrality.stream(
            network.projected,
            relationship_types=["PAID_BY"],
            use_wasserman_faust=True,
            concurrency=settings.database_threads(),
        )
    )


def _twelve_digits(values: np.ndarray) -> np.ndarray:
    return np.array([float(f"{value:.12g}") for value in values.tolist()])
