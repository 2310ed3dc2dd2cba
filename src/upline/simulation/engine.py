"""Runs a scenario: rings first, then the town around them, cut to the exact size asked for."""

import numpy as np

from upline.simulation.gambling import credit_ring, deposit_ring
from upline.simulation.lawful import Town
from upline.simulation.pyramid import pyramid
from upline.simulation.result import SimulatedCase
from upline.simulation.scenario import SMALLEST_RING, Scenario
from upline.simulation.world import Payments, World

BUILDERS = {
    "credit": [credit_ring],
    "deposit": [deposit_ring],
    "mixed": [deposit_ring, credit_ring],
    "pyramid": [pyramid],
}


def simulate(scenario: Scenario) -> SimulatedCase:
    """The same scenario always gives the same case."""
    world = World(scenario)
    town = Town(world, scenario.accounts - scenario.ring_accounts)
    if scenario.ring_accounts:
        _run_rings(world)
    town.live(max(scenario.transfers - world.recorded, scenario.transfers // 10))
    town.introduce(_unseen(world))
    return SimulatedCase(world, _in_time_order(world))


def _run_rings(world: World) -> None:
    scenario, builders = world.scenario, BUILDERS[world.scenario.kind]
    members = scenario.ring_accounts
    spare = members - scenario.rings * SMALLEST_RING
    sizes = SMALLEST_RING + world.rng.multinomial(spare, world.rng.dirichlet([4] * scenario.rings))
    weight = members * world.draw(1, 3)
    budget = scenario.transfers * min(0.8, weight / (weight + scenario.accounts - members / 2))
    for number, size in enumerate(sizes.tolist()):
        builders[number % len(builders)](world, number, size, round(budget * size / members))


def _unseen(world: World) -> np.ndarray:
    seen = np.zeros(len(world.role), bool)
    for batch in world.payments:
        seen[batch.source] = seen[batch.target] = True
    return np.flatnonzero(~seen)


def _in_time_order(world: World) -> Payments:
    """Ties fall at random, so that the order of rows tells nothing."""
    columns = [list(column) for column in zip(*world.payments, strict=True)]
    world.payments.clear()
    joined = [np.concatenate(columns.pop(0)) for _ in Payments._fields]
    source, target, time = joined[:3]
    key = time.astype(np.int64) << 32 | world.rng.permutation(len(time))
    key[_surplus(world, source, target)] = np.iinfo(np.int64).max
    order = np.argsort(key)[: world.scenario.transfers]
    del key, source, target, time
    return Payments(*(joined.pop(0)[order] for _ in Payments._fields))


def _surplus(world: World, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Transfers to lose, as records do get lost. Every account keeps at least one."""
    needed, rows = np.zeros(len(world.role), np.int32), np.arange(len(source), dtype=np.int32)
    np.maximum.at(needed, source, rows)
    np.maximum.at(needed, target, rows)
    surplus = len(source) - world.scenario.transfers
    drawn = world.rng.choice(len(source), surplus + len(needed), replace=False)
    return drawn[~np.isin(drawn, needed)][:surplus]
