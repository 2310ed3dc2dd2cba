"""Who stands above whom in a gambling ring, and how its takings rise to the investors."""

import numpy as np

from upline.simulation.channels import Channel, pass_on, rotating_card
from upline.simulation.world import DAY, HOUR, MONTH_DAYS, ROLES, World


class Hierarchy:
    """Investors back organizers, who run tiers of agents, who bring in gamblers."""

    def __init__(self, world: World, ring: int, size: int, mule_share: float) -> None:
        self.world, self.channel = world, Channel(world)
        first = world.enrolled
        spare = world.draw(0.08, 0.35)
        self.investors = world.enrol_people(max(6, round(size * world.draw(0.006, 0.025))), "investor", ring)
        organizers = max(6, round(size * world.draw(0.012, 0.045)))
        self.organizers = world.enrol_people(organizers, "organizer", ring, spare)
        agents = world.enrol_people(max(10, round(size * world.draw(0.07, 0.16))), "agent", ring, spare / 2)
        self.mules = world.enrol(max(6, round(size * mule_share)) if mule_share else 0, "mule", ring)
        gamblers = world.enrol_people(first + size - world.enrolled, "gambler", ring, spare / 4)
        self._arrange_top()
        self.tiers = self._arrange_agents(agents)
        self._arrange_gamblers(agents, gamblers)
        betting_agents = world.some(agents, world.draw(0.05, 0.3))
        world.second_role[betting_agents] = ROLES.index("gambler")
        self.players = np.r_[gamblers, betting_agents]
        self.stake = world.around(world.wealth[self.players] * world.wage * world.draw(0.5, 6), 0.8)
        self.keenness = world.rng.lognormal(0, world.draw(0.7, 1.3), len(self.players))
        self.joins, self.leaves = self._playing_days()
        self.evenings = world.draw(0.4, 0.8)

    def _arrange_top(self) -> None:
        world = self.world
        world.upline[self.organizers] = np.resize(self.investors, len(self.organizers))
        world.upline[self.mules] = np.resize(self.organizers, len(self.mules))
        world.holder[self.mules] = self.mules[np.arange(len(self.mules)) // 3 * 3]
        world.wealth[self.investors] *= world.draw(1.5, 5)
        world.wealth[self.organizers] *= world.draw(1.2, 3)

    def _arrange_agents(self, agents: np.ndarray) -> list[np.ndarray]:
        world = self.world
        widths = world.draw(1.8, 3.5) ** np.arange(world.rng.integers(1, 5 if world.scenario.wide else 4))
        edges = np.ceil(np.cumsum(widths)[:-1] / widths.sum() * len(agents)).astype(int)
        tiers = [tier for tier in np.split(agents, np.maximum(edges, len(self.organizers))) if len(tier)]
        for above, tier in zip([self.organizers, *tiers], tiers, strict=False):
            self._recruit(above, tier)
        return tiers

    def _arrange_gamblers(self, agents: np.ndarray, gamblers: np.ndarray) -> None:
        """A few gamblers recruit others, and so are agents too."""
        world = self.world
        recruiters = gamblers[: round(len(gamblers) * world.draw(0.005, 0.03))]
        friends, others = np.split(gamblers[::-1], [3 * len(recruiters)])
        self._recruit(agents, others, at_least=2)
        if len(recruiters):
            self._recruit(recruiters, friends)
            world.second_role[recruiters] = ROLES.index("agent")
            self.tiers.append(recruiters)

    def _recruit(self, above: np.ndarray, below: np.ndarray, at_least: int = 1) -> None:
        everyone = np.tile(above, at_least)
        self.world.upline[below] = np.r_[everyone, self.world.pick(above, len(below))][: len(below)]

    def _playing_days(self) -> tuple[np.ndarray, np.ndarray]:
        world, count = self.world, len(self.players)
        joins = np.maximum(world.rng.uniform(-0.6, 0.8, count), 0) * world.days
        stays = 14 + world.days * world.draw(0.3, 1.2) * world.rng.lognormal(0, 0.8, count)
        return np.floor(joins), np.minimum(np.ceil(joins + stays), world.days)

    def organizer_of(self, accounts: np.ndarray) -> np.ndarray:
        top = np.arange(len(self.world.role))
        for tier in [*self.tiers, self.players, self.mules]:
            top[tier] = top[self.world.upline[tier]]
        return top[accounts]

    def books(self, account: np.ndarray, day: np.ndarray, amount: np.ndarray, period: int) -> np.ndarray:
        """Sums for every account and period."""
        shape = len(self.world.role), self.world.days // period + 1
        cell = account.astype(np.int64) * shape[1] + np.clip(day // period, 0, shape[1] - 1).astype(int)
        return np.bincount(cell, amount, shape[0] * shape[1]).reshape(shape).astype(float)

    def settle(self, books: np.ndarray, period: int, keep: float, downward: bool = False) -> None:
        """Tier by tier, agents keep a share of what is booked to them and settle the rest upward.

        What an upline owes for its downline, such as a rebate, is instead paid from the top down.
        """
        world = self.world
        pace, rounding = world.draw(2, 14) * HOUR * min(1, period / 4), world.draw(0.1, 0.9)
        for height, tier in enumerate(reversed(self.tiers)):
            kept = np.minimum(world.around(np.full(len(tier), keep), 0.2), 0.7)
            owed = books[tier] * (1 - kept[:, None])
            np.add.at(books, world.upline[tier], books[tier] / (1 - kept[:, None]) if downward else owed)
            row, closed = np.nonzero(owed)
            agent, wait = tier[row], len(self.tiers) - 1 - height if downward else height + 1
            time = world.after(world.at((closed + 1) * period, agent, 0.4) + int(wait * pace), pace / 3)
            amount = world.rounded((-books[tier] if downward else owed)[row, closed], rounding, digits=3)
            self.channel.pay(agent, world.upline[agent], time, amount)

    def share_profit(self, books: np.ndarray, period: int, launderers: np.ndarray) -> None:
        """Investors put in capital, then take a fixed share of their organizers' profit or cover a loss."""
        world = self.world
        step = max(1, round(min(world.draw(10, MONTH_DAYS * 1.2), world.days / 4) / period))
        profit = np.add.reduceat(books[self.organizers], np.arange(0, books.shape[1], step), axis=1)
        backer, row, share = self._stakes()
        stake, closed = np.nonzero(profit[row])
        organizer, investor = self.organizers[row[stake]], backer[stake]
        payday = world.at((closed + 1) * step * period + 2, organizer).astype(float)
        payday = batch_mean(payday, row[stake] * profit.shape[1] + closed)
        time, amount = world.after(payday, HOUR), np.round(profit[row[stake], closed] * share[stake])
        hidden = world.chance(world.draw(0.15, 0.5) if len(launderers) else 0, len(time)) & (amount > 0)
        self.channel.pay(organizer[~hidden], investor[~hidden], time[~hidden], amount[~hidden])
        self._launder(launderers, organizer[hidden], investor[hidden], time[hidden], amount[hidden])
        capital = world.rounded(world.around(np.abs(profit).mean(axis=1)[row] * share * 2, 0.5))
        day = world.rng.uniform(-0.1, 0.2, len(row)) * world.days
        self.channel.pay(backer, self.organizers[row], world.at(day, backer), capital)
        self._even_out(np.abs(profit).mean(axis=1), profit.shape[1])

    def _stakes(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each organizer has one main backer, its upline, and lesser ones, who may be organizers."""
        world, count = self.world, len(self.organizers)
        partners = world.some(self.organizers, world.draw(0.03, 0.2))
        world.second_role[partners] = ROLES.index("investor")
        lesser = np.r_[
            self.investors, partners, world.pick(self.investors, round(count * world.draw(0.3, 2)))
        ]
        row = np.r_[np.arange(count), world.rng.integers(count, size=len(lesser))]
        weight = np.r_[np.ones(count), world.rng.uniform(0.2, 0.8, len(lesser))]
        share = weight / np.bincount(row, weight)[row] * world.draw(0.5, 0.85)
        return np.r_[world.upline[self.organizers], lesser], row, share

    def _launder(
        self, cards: np.ndarray, source: np.ndarray, target: np.ndarray, time: np.ndarray, amount: np.ndarray
    ) -> None:
        if len(time):
            card = rotating_card(self.world, cards, self.world.rng.integers(len(cards), size=len(time)), time)
            self.world.pay(source, card, time, amount, "ring")
            onward = self.world.after(time, HOUR, 1.6)
            self.world.pay(card, target, onward, np.floor(amount * self.world.draw(0.975, 0.99)), "ring")

    def _even_out(self, typical: np.ndarray, times: int) -> None:
        """Organizers lend each other float."""
        world = self.world
        row = np.repeat(np.arange(len(typical)), max(1, times // 2))
        lender, borrower = self.organizers[row], self.organizers[row - world.rng.integers(1, 3, len(row))]
        time = world.at(world.rng.uniform(0, world.days, len(row)), lender, self.evenings)
        self.channel.pay(lender, borrower, time, world.rounded(world.around(typical[row] / 4, 0.7)))

    def collect(self, cards: np.ndarray, time: np.ndarray, amount: np.ndarray, window: float) -> np.ndarray:
        """Mules empty their cards to their organizers. Returns the organizers' weekly books."""
        card, time, amount = pass_on(self.world, cards, time, amount, window)
        self.world.pay(card, self.world.upline[card], time, amount, "ring")
        return self.books(self.world.upline[card], time // DAY, amount, 7)


def batch_mean(values: np.ndarray, batch: np.ndarray) -> np.ndarray:
    return (np.bincount(batch, values)[batch] / np.bincount(batch)[batch]).astype(np.int64)
