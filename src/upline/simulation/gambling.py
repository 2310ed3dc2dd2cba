"""Gambling rings: on credit, settled in arrears, or on a platform that takes deposits."""

import numpy as np

from upline.simulation.channels import batches, rotating_card
from upline.simulation.hierarchy import Hierarchy
from upline.simulation.world import DAY, HOUR, MINUTE, World


def credit_ring(world: World, number: int, size: int, budget: int) -> None:
    """Bets leave no trace. Each player settles wins and losses with an agent, usually once a week."""
    ring = Hierarchy(world, number, size, world.draw(0.015, 0.04) if world.rng.random() < 0.5 else 0)
    playing_days = (ring.leaves - ring.joins).sum()
    period = next((days for days in (1, 3) if playing_days / days < 0.6 * budget), 7)
    row, day = _settling_days(ring, period, min(0.9, 0.7 * budget * period / playing_days))
    player, agent = ring.players[row], world.upline[ring.players[row]]
    luck = world.rng.normal(world.draw(0.25, 0.7), 1, len(row))
    loss = world.rounded(world.around(ring.stake[row] * 3, 0.4) * luck, world.draw(0.3, 0.9), digits=2)
    # Losers are slower to pay than agents are.
    late = np.where(loss > 0, world.draw(1, 12), world.draw(1, 5)) * HOUR
    time = world.after(world.at(day + period, player, ring.evenings) - 2 * HOUR, late * min(1, period / 4))
    ring.channel.pay(player, agent, time, np.round(loss))
    books = ring.books(agent, day, loss, period)
    ring.settle(books, period, keep=world.draw(0.15, 0.45))
    ring.share_profit(books, period, ring.mules)


def _settling_days(ring: Hierarchy, period: int, share: float) -> tuple[np.ndarray, np.ndarray]:
    """The first day of each period in which each player bet."""
    periods = np.maximum((ring.leaves - ring.joins) // period, 2).astype(int)
    row = np.repeat(np.arange(len(periods)), periods)
    nth = np.arange(len(row)) - np.repeat(np.cumsum(periods) - periods, periods)
    bet = (nth < 2) | ring.world.chance(1 - (1 - share) ** ring.keenness[row], len(row))
    return row[bet], ((ring.joins[row] // period + nth) * period)[bet]


def deposit_ring(world: World, number: int, size: int, budget: int) -> None:
    """Players top up through mules' rotating cards or their own agent, and now and then cash out."""
    ring = Hierarchy(world, number, size, world.draw(0.025, 0.08))
    row, time, amount = _deposits(ring, round(budget * 0.5))
    collects = world.chance(world.draw(0.1, 0.7), len(world.role))
    agent = world.upline[ring.players[row]].astype(np.int32)
    direct = collects[agent] & world.chance(0.9, len(row))
    collecting, paying = np.split(ring.mules, [len(ring.mules) - len(ring.mules) // 4])
    books = _through_agents(ring, row[direct], time[direct], amount[direct])
    books += _through_mules(ring, collecting, paying, row[~direct], time[~direct], amount[~direct])
    _rebate_rake(ring, row, time, amount)
    ring.share_profit(books, 7, paying)


def _deposits(ring: Hierarchy, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sittings, in some of which a player chases losses with a second deposit."""
    world, stay = ring.world, ring.leaves - ring.joins
    chasing, weight = world.draw(0.15, 0.5), ring.keenness * stay
    sittings = 2 + world.rng.poisson(max(0, count / (1 + chasing) - 2 * len(stay)) * weight / weight.sum())
    row = np.repeat(np.arange(len(stay), dtype=np.int32), sittings)
    time = world.at(
        ring.joins[row] + world.rng.random(len(row)) * stay[row], ring.players[row], ring.evenings
    )
    amount = world.around(ring.stake[row], 0.6)
    again = world.chance(chasing, len(row))
    time = np.r_[time, world.after(time[again], 35 * MINUTE)]
    amount = np.r_[amount, world.around(amount[again] * 1.3, 0.4)]
    return np.r_[row, row[again]], time, np.ceil(world.rounded(amount, world.draw(0.55, 0.92)))


def _winnings(
    ring: Hierarchy, row: np.ndarray, time: np.ndarray, amount: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    world = ring.world
    often = world.draw(0.15, 0.35)
    won = world.chance(often, len(row))
    prize = world.around(amount[won] * world.draw(0.45, 0.7) / often, 0.5)
    return ring.players[row[won]], world.after(time[won], 3 * HOUR), np.round(world.rounded(prize, 0.5, 2))


def _through_agents(ring: Hierarchy, row: np.ndarray, time: np.ndarray, amount: np.ndarray) -> np.ndarray:
    world, player = ring.world, ring.players[row]
    ring.channel.pay(player, world.upline[player], time, amount)
    books = ring.books(world.upline[player], time // DAY, amount, 7)
    winner, time, prize = _winnings(ring, row, time, amount)
    ring.channel.pay(world.upline[winner], winner, time, prize)
    books -= ring.books(world.upline[winner], time // DAY, prize, 7)
    ring.settle(books, 7, keep=world.draw(0.04, 0.2))
    return books


def _through_mules(
    ring: Hierarchy,
    collecting: np.ndarray,
    paying: np.ndarray,
    row: np.ndarray,
    time: np.ndarray,
    amount: np.ndarray,
) -> np.ndarray:
    world, player = ring.world, ring.players[row]
    card = rotating_card(world, collecting, ring.organizer_of(player), time)
    world.pay(player, card, time, amount, "ring")
    books = ring.collect(card, time, amount, world.draw(0.3, 8) * HOUR)
    winner, time, prize = _winnings(ring, row, time, amount)
    card = rotating_card(world, paying, ring.organizer_of(winner), time)
    world.pay(card, winner, time, prize, "ring")
    # A paying card is loaded in the morning with about what it will need that day.
    card, last, needed = batches(card, time, prize, DAY)
    loaded = last // DAY * DAY - world.rng.integers(1, 4 * HOUR, len(last))
    world.pay(world.upline[card], card, loaded, world.rounded(needed * 1.01, digits=3), "ring")
    # The organizers pool their takings, whoever's cards they went through.
    profit = books.sum(axis=0) - ring.books(card, last // DAY, needed, 7).sum(axis=0)
    return books.sum(axis=1, keepdims=True) / max(books.sum(), 1) * profit


def _rebate_rake(ring: Hierarchy, row: np.ndarray, time: np.ndarray, amount: np.ndarray) -> None:
    """Commission on turnover comes down the tiers each week, and some of it reaches the players."""
    world, player = ring.world, ring.players[row]
    rake = amount * world.draw(0.02, 0.06)
    books = ring.books(world.upline[player], time // DAY, rake, 7)
    ring.settle(books, 7, keep=world.draw(0.15, 0.35), downward=True)
    player, last, earned = batches(player, time, rake * world.draw(0.2, 0.5), 7 * DAY)
    paid = world.chance(world.draw(0.15, 0.6), len(player))
    player, day = player[paid], (last[paid] // (7 * DAY) + 1) * 7 + world.rng.integers(1, 3, paid.sum())
    agent = world.upline[player]
    ring.channel.pay(agent, player, world.at(day, agent, ring.evenings), earned[paid])
