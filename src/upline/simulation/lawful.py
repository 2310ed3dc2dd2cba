"""Lawful life, which ring members share. Much of it looks like a ring from some angle."""

import numpy as np

from upline.simulation.channels import batches
from upline.simulation.world import DAY, HOUR, MINUTE, MONTH_DAYS, World

# Everyday payments are made this many at a time, to bound memory.
BATCH = 2_000_000


class Town:
    """Takes all the accounts that the rings don't need."""

    def __init__(self, world: World, size: int) -> None:
        self.world = world
        world.cash_machines = self._businesses(size, 0.002, 0.006)
        self.shops = self._businesses(size, 0.03, 0.09)
        self.employers = self._businesses(size, 0.008, 0.03)
        self.landlords = self._businesses(size, 0.008, 0.03)
        self.remitters = self._businesses(size, 0.002, 0.012)
        self.wholesalers = self._businesses(size, 0.004, 0.015)
        self.residents = world.enrol_people(size - world.enrolled, "uninvolved", spare=world.draw(0.03, 0.12))
        world.seized[self.shops[0]] = True

    def _businesses(self, size: int, fewest: float, most: float) -> np.ndarray:
        return self.world.enrol(max(1, round(size * self.world.draw(fewest, most))))

    def live(self, budget: int) -> None:
        """Regular payments take up to half of the budget, and everyday ones whatever the case still lacks."""
        world = self.world
        accounts = np.arange(self.residents[0], len(world.role), dtype=np.int32)
        self.people = accounts[world.holder[accounts] == accounts]
        monthly = budget / (world.days / MONTH_DAYS)
        self._payroll(self._up_to(monthly * 0.15, 0.65))
        self._rents(self._up_to(monthly * 0.06, 0.3))
        self._savings_clubs(self._up_to(monthly * 0.04, world.draw(0.03, 0.15)))
        self._remittances(round(budget * world.draw(0.01, 0.04)))
        self._direct_sales(round(budget * world.draw(0.02, 0.12)))
        self._outlets(round(budget * world.draw(0.08, 0.25)))
        self._own_cards(accounts[world.next_card[accounts] != accounts])
        self._everyday()

    def _up_to(self, count: float, share: float) -> np.ndarray:
        return self.world.rng.permutation(self.people)[: int(min(count, share * len(self.people)))]

    def _each_month(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The months of arrangements that may begin or end part of the way through."""
        world = self.world
        months = int(world.days / MONTH_DAYS) + 1
        row, month = np.divmod(np.arange(count * months), months)
        first, last = world.rng.uniform(-2, 0.6, count) * months, world.rng.uniform(0.5, 3, count) * months
        runs = (month >= first[row]) & (month <= last[row])
        return row[runs], month[runs]

    def _payroll(self, staff: np.ndarray) -> None:
        """Clients pay the firm, which pays its staff on one day and its owners what is left."""
        world = self.world
        row, month = self._each_month(len(staff))
        employer = world.pick(self.employers, len(staff))[row]
        payday = world.in_office(month * MONTH_DAYS + employer * 7 % 28) // DAY * DAY + 10 * HOUR
        salary = world.around(world.wealth[staff[row]] * world.wage * 22, world.draw(0.01, 0.1))
        world.pay(employer, staff[row], world.after(payday, 10 * MINUTE), salary, "salary")
        firm, paid, wages = batches(employer, payday, salary, MONTH_DAYS * DAY)
        for nth in range(2):
            client = self.wholesalers[(firm + nth) % len(self.wholesalers)]
            day = paid / DAY - world.rng.uniform(3, 25, len(firm))
            world.pay(client, firm, world.in_office(day), world.around(wages * 0.6, 0.25), "invoice")
            owner = self.residents[(firm * 31 + nth) % len(self.residents)]
            profit = world.rounded(world.around(wages * 0.08, 0.5), 0.7, digits=2)
            world.pay(firm, owner, world.in_office(paid / DAY + 4), profit, "everyday")

    def _rents(self, tenants: np.ndarray) -> None:
        world = self.world
        row, month = self._each_month(len(tenants))
        landlord = world.pick(self.landlords, len(tenants))[row]
        rent = world.rounded(world.around(world.wealth[tenants] * world.wage * 6, 0.3), digits=2)[row]
        due = world.rng.uniform(0, 28, len(tenants))[row] + world.rng.exponential(1.5, len(row))
        time = world.at(month * MONTH_DAYS + due, tenants[row])
        world.pay(tenants[row], landlord, time, rent, "rent")
        self._sweep(landlord, time, rent, self.residents, MONTH_DAYS)

    def _savings_clubs(self, savers: np.ndarray) -> None:
        """Members pay a treasurer the same sum each month, and take the pot in turn."""
        world = self.world
        size = round(world.draw(6, 16))
        clubs = savers[: len(savers) // size * size].reshape(-1, size)
        treasurer = world.rng.choice(self.residents, len(clubs))
        dues = world.rounded(world.around(np.full(len(clubs), world.wage * 3), 0.7))
        club, month = self._each_month(len(clubs))
        day = month * MONTH_DAYS + world.rng.uniform(0, 28, len(clubs))[club]
        saver, each = clubs[club].ravel(), np.repeat(club, size)
        time = world.at(np.repeat(day, size) + world.rng.uniform(0, 2, len(saver)), saver, 0.5)
        world.pay(saver, treasurer[each], time, dues[each], "savings club")
        paid_out = world.after(time.reshape(-1, size).max(axis=1), 4 * HOUR)
        world.pay(treasurer[club], clubs[club, month % size], paid_out, dues[club] * size, "savings club")

    def _remittances(self, count: int) -> None:
        """Money agents pass on nearly all that they get within hours, as mules do."""
        world = self.world
        sender = world.pick(world.rng.choice(self.people, len(self.people) // 8), count // 2)
        remitter = self.remitters[sender % len(self.remitters)]
        time = world.at(world.rng.uniform(0, world.days, len(sender)), sender)
        amount = world.rounded(world.around(world.wealth[sender] * world.wage * 3, 0.7), 0.8)
        world.pay(sender, remitter, time, amount, "everyday")
        family = self.residents[sender.astype(np.int64) * 17 % len(self.residents)]
        world.pay(remitter, family, world.after(time, 2 * HOUR), amount * world.draw(0.97, 0.99), "everyday")

    def _direct_sales(self, count: int) -> None:
        """Resellers take orders from their regulars and pay a wholesaler weekly, much as agents do."""
        world = self.world
        resellers = world.rng.choice(
            self.residents, max(1, round(len(self.residents) * world.draw(0.01, 0.05)))
        )
        regulars = world.rng.choice(self.people, len(resellers) * 8)
        row = world.pick(np.arange(len(regulars)), min(count, len(regulars) * world.days // 7))
        buyer, reseller = regulars[row], world.pick(resellers, len(regulars))[row]
        time = world.at(world.rng.uniform(0, world.days, len(row)), buyer, 0.45)
        amount = world.rounded(
            world.around(world.wealth[buyer] * world.wage * world.draw(0.7, 4), 0.7), 0.5, 2
        )
        world.pay(buyer, reseller, time, amount, "everyday")
        self._refund(buyer, reseller, time, amount, 0.08)
        self._sweep(reseller, time, amount, self.wholesalers, 7)

    def _outlets(self, count: int) -> None:
        """Ticket and top-up sellers, some for one season only, who hand each day's takings to a firm."""
        world = self.world
        outlets = world.rng.choice(
            self.residents, max(2, round(len(self.residents) * world.draw(0.02, 0.06)))
        )
        opens = np.maximum(world.rng.uniform(-0.4, 0.8, len(outlets)), 0) * world.days
        closes = np.minimum(opens + world.rng.uniform(0.1, 1, len(outlets)) * world.days, world.days)
        row = world.pick(np.arange(len(outlets)), count)
        circle = world.rng.choice(self.people, (len(outlets), round(world.draw(30, 150))))
        buyer = circle[row, (world.rng.random(count) ** 2 * circle.shape[1]).astype(int)]
        time = world.at(world.rng.uniform(opens[row], closes[row]), buyer, world.draw(0.2, 0.5))
        amount = world.rounded(world.around(world.wealth[buyer] * world.wage * world.draw(1, 8), 0.9), 0.7)
        world.pay(buyer, outlets[row], time, amount, "everyday")
        outlet, last, takings = batches(outlets[row], time, amount, DAY)
        firm, handed_in = self.employers[outlet % len(self.employers)], world.in_office(last / DAY + 1)
        world.pay(outlet, firm, handed_in, takings * world.draw(0.88, 0.97), "invoice")
        self._sweep(firm, handed_in, takings * 0.7, self.wholesalers, 7)
        self._sweep(firm, handed_in, takings * 0.2, self.residents, MONTH_DAYS)

    def _own_cards(self, cards: np.ndarray) -> None:
        world = self.world
        card = np.repeat(cards, world.rng.poisson(world.days / 60, len(cards)))
        day = world.rng.uniform(world.next_card_from[card] / DAY, world.days)
        amount = world.rounded(world.around(world.wealth[card] * world.wage * 5, 1))
        world.record(card, world.next_card[card], world.at(day, card), amount, "everyday")

    def _sweep(
        self, account: np.ndarray, time: np.ndarray, amount: np.ndarray, payees: np.ndarray, days: float
    ) -> None:
        """Most of the takings go on to a supplier or an owner."""
        world = self.world
        account, last, total = batches(account, time, amount, days * DAY)
        onward = world.rounded(total * world.rng.uniform(0.6, 0.95, len(total)), 0.4, digits=2)
        day = last / DAY + world.rng.uniform(1, 3, len(last))
        world.pay(account, payees[account * 13 % len(payees)], world.in_office(day), onward, "invoice")

    def _refund(
        self, buyer: np.ndarray, seller: np.ndarray, time: np.ndarray, amount: np.ndarray, share: float
    ) -> None:
        back = self.world.chance(share, len(time))
        time = self.world.at(self.world.after(time[back], 3 * DAY) // DAY + 1, seller[back])
        self.world.pay(seller[back], buyer[back], time, amount[back], "refund")

    def _everyday(self) -> None:
        world, size = self.world, len(self.world.role)
        # Much of a ring card's lawful life happens on cards that weren't seized.
        busy = world.rng.lognormal(0, world.draw(0.8, 1.4), len(self.people))
        busy *= np.where(world.ring[self.people] >= 0, world.draw(0.25, 1), 1)
        places = int(world.scenario.contacts * 3) + 1
        shops = world.pick(self.shops, size * places, 1.2).reshape(size, places)
        friends = self._friends(places)
        # Some shops sell credit or games: round sums, at night.
        nightly = world.chance(world.draw(0.08, 0.25), size)
        price = world.wage * world.rng.lognormal(-1.2, 0.9, size) * np.where(nightly, 3, 1)
        social = world.draw(0.15, 0.4)
        while (lacking := world.scenario.transfers - world.recorded) > 0:
            payer = world.rng.choice(self.people, min(int(lacking * 0.9) + 50, BATCH), p=busy / busy.sum())
            use = world.rng.random(len(payer))
            place = np.minimum(world.rng.exponential(places / 6, len(payer)), places - 1).astype(int)
            visit, shop = use < social, use > social + 0.06
            self._between_friends(payer[visit], friends[payer[visit], place[visit]])
            self._shopping(payer[shop], shops[payer[shop], place[shop]], price, nightly)
            self._cash(payer[~visit & ~shop])

    def _friends(self, places: int) -> np.ndarray:
        """Friends are near each other in a random seating, so that they share friends."""
        world = self.world
        seating = world.rng.permutation(self.people)
        steps = np.arange(places) // 2 + 1
        seats = np.arange(len(seating))[:, None] + steps * (-1) ** np.arange(places)
        friends = np.zeros((len(world.role), places), np.int32)
        friends[seating] = seating[seats % len(seating)]
        afar = world.chance(0.3, friends.size).reshape(friends.shape)
        return np.where(afar, world.rng.choice(self.people, friends.shape), friends)

    def _shopping(self, buyer: np.ndarray, shop: np.ndarray, price: np.ndarray, nightly: np.ndarray) -> None:
        world, late = self.world, nightly[shop]
        day = world.rng.uniform(0, world.days, len(buyer))
        time = np.where(late, world.at(day, buyer, 0.7), world.at(day, buyer, 0.2))
        amount = world.around(price[shop] * world.wealth[buyer], 0.8)
        amount = np.where(late, world.rounded(amount, 0.85), world.rounded(amount, 0.3, digits=2))
        world.pay(buyer, shop, time, amount, "everyday")
        self._refund(buyer, shop, time, amount, 0.015)
        if len(buyer) > 20 * len(self.shops):
            self._sweep(shop, time, amount, self.wholesalers, 7)

    def _between_friends(self, payer: np.ndarray, friend: np.ndarray) -> None:
        world = self.world
        time = world.at(world.rng.uniform(0, world.days, len(payer)), payer, 0.4)
        amount = world.rounded(world.around(world.wealth[payer] * world.wage, 1.3), 0.65)
        world.pay(payer, friend, time, amount, "everyday")
        lent = world.chance(0.2, len(payer))
        repaid = world.at(world.after(time[lent], 8 * DAY) // DAY + 1, friend[lent], 0.4)
        world.pay(friend[lent], payer[lent], repaid, amount[lent], "everyday")

    def _cash(self, person: np.ndarray) -> None:
        world = self.world
        time = world.at(world.rng.uniform(0, world.days, len(person)), person)
        amount = world.rounded(world.around(world.wealth[person] * world.wage * 2, 0.9))
        amount *= np.where(world.chance(0.3, len(person)), -2, 1)
        world.pay(person, world.cash_machines[person % len(world.cash_machines)], time, amount, "cash")

    def introduce(self, strangers: np.ndarray) -> None:
        """One purchase each, for accounts that would otherwise never appear."""
        world = self.world
        seized = self.shops[world.seized[self.shops]]
        payee = world.pick(seized, len(strangers))
        payee = np.where(payee == strangers, self.residents[0], payee)
        time = world.at(world.rng.uniform(2, world.days - 2, len(strangers)), strangers)
        world.record(strangers, payee, time, world.around(np.full(len(strangers), world.wage), 1), "everyday")
