"""The accounts, clock and record of payments that the parts of a simulation share.

Times are seconds on the local clock from a Monday's midnight.
"""

from typing import NamedTuple

import numpy as np

from upline.simulation.scenario import Scenario

MINUTE, HOUR, DAY = 60, 3600, 86_400
MONTH_DAYS = 30.44
ROLES = ("uninvolved", "investor", "organizer", "agent", "gambler", "mule", "member")
PURPOSES = ("ring", "everyday", "salary", "rent", "invoice", "savings club", "refund", "cash")

# Zones without summer time, each with its offset in hours, its currency and a day's wage.
PLACES: tuple[tuple[str, float, str, int], ...] = (
    ("Asia/Shanghai", 8, "CNY", 200),
    ("UTC", 0, "EUR", 90),
    ("America/Panama", -5, "USD", 50),
    ("Asia/Kolkata", 5.5, "INR", 900),
    ("Africa/Nairobi", 3, "KES", 1500),
    ("Asia/Bangkok", 7, "THB", 600),
    ("Asia/Jakarta", 7, "IDR", 180_000),
)


class Payments(NamedTuple):
    source: np.ndarray
    target: np.ndarray
    time: np.ndarray
    cents: np.ndarray
    purpose: np.ndarray


class World:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.rng = rng = np.random.default_rng([scenario.seed, 1])
        self.days = scenario.days
        self.timezone, self.utc_offset, self.currency, wage = PLACES[int(rng.integers(len(PLACES)))]
        self.wage = wage * self.draw(0.5, 2)
        self.evening = rng.uniform(19.5, 23)
        size = scenario.accounts
        self.role = np.zeros(size, np.int8)
        self.second_role = np.zeros(size, np.int8)
        self.ring = np.full(size, -1)
        self.upline = np.full(size, -1)
        self.holder = np.arange(size)
        self.seized = rng.random(size) < scenario.coverage
        self.lateness = rng.normal(0, 1.3, size)
        self.wealth = rng.lognormal(0, 0.6, size)
        self.next_card = np.arange(size, dtype=np.int32)
        self.next_card_from = np.zeros(size, np.int32)
        self.next_card_use = np.zeros(size, np.float32)
        self.cash_machines = np.zeros(0, int)
        self.payments: list[Payments] = []
        self.enrolled = 0

    def draw(self, low: float, high: float) -> float:
        """One habit of this case, log-uniformly. A wide scenario stretches the range by a quarter."""
        margin = 0.125 if self.scenario.wide else 0
        return float(low * (high / low) ** self.rng.uniform(-margin, 1 + margin))

    def chance(self, share: float | np.ndarray, count: int) -> np.ndarray:
        return self.rng.random(count, np.float32) < share

    def some(self, accounts: np.ndarray, share: float) -> np.ndarray:
        return accounts[self.chance(share, len(accounts))]

    def pick(self, accounts: np.ndarray, count: int, skew: float = 0.8) -> np.ndarray:
        """Draws with replacement, in which some accounts are far more popular than others."""
        weights = self.rng.lognormal(0, skew, len(accounts))
        return self.rng.choice(accounts, count, p=weights / weights.sum())

    def enrol(self, count: int, role: str = "uninvolved", ring: int = -1) -> np.ndarray:
        accounts = np.arange(self.enrolled, self.enrolled + count, dtype=np.int32)
        self.enrolled += count
        self.role[accounts], self.ring[accounts] = ROLES.index(role), ring
        if role in ("organizer", "agent", "mule"):
            # Investigators ask for these statements first.
            self.seized[accounts] |= self.chance(0.8, count)
        return accounts

    def enrol_people(self, count: int, role: str, ring: int = -1, spare: float = 0.1) -> np.ndarray:
        """The first cards of people who hold `count` accounts in all, a share of them spare."""
        accounts = self.enrol(count, role, ring)
        people, spares = np.split(accounts, [count - int(count * min(spare, 0.5))])
        earlier = people[: len(spares)].copy()
        thirds = len(spares) // 4
        earlier[len(spares) - thirds :] = spares[:thirds]
        self.next_card[earlier] = spares
        self.next_card_from[earlier] = self.rng.uniform(0, 0.7, len(spares)) * self.days * DAY
        self.next_card_use[earlier] = self.rng.uniform(0.4, 1.2, len(spares))
        for _ in range(2):
            self.holder[spares] = self.holder[earlier]
        return people

    def at(self, day: np.ndarray, who: np.ndarray, evenings: float = 0.25) -> np.ndarray:
        """A moment on each day, in the waking hours of each person."""
        late = self.chance(evenings, len(day))
        spread = self.rng.standard_normal(len(day), np.float32)
        hour = np.where(late, self.evening + 1.7 * spread, 14 + 3.3 * spread) + self.lateness[who]
        return (np.floor(day) * DAY + hour * HOUR).astype(np.int64)

    def in_office(self, day: np.ndarray) -> np.ndarray:
        """A moment in office hours, on each day or the Monday after it."""
        day = np.floor(day)
        day = day + np.where(day % 7 >= 5, 7 - day % 7, 0)
        return (day * DAY + self.rng.uniform(8.5, 17.5, len(day)) * HOUR).astype(np.int64)

    def after(self, time: np.ndarray, typical: float | np.ndarray, spread: float = 1.0) -> np.ndarray:
        return time + 1 + (typical * self.rng.lognormal(0, spread, len(time))).astype(np.int64)

    def around(self, typical: np.ndarray, spread: float) -> np.ndarray:
        return typical * self.rng.lognormal(0, spread, len(typical))

    def rounded(self, amount: np.ndarray, share: float = 1.0, digits: int = 1) -> np.ndarray:
        """A share of the amounts cut to their leading digits."""
        step = 10 ** (np.floor(np.log10(np.maximum(np.abs(amount), 1))) - digits + 1)
        return np.where(self.chance(share, len(amount)), np.round(amount / step) * step, amount)

    def pay(
        self, source: np.ndarray, target: np.ndarray, time: np.ndarray, amount: np.ndarray, purpose: str
    ) -> None:
        """Record payments between people, by whichever cards they use then. Negative ones run back."""
        source, target = self._card(source, time), self._card(target, time)
        back = amount < 0
        self.record(np.where(back, target, source), np.where(back, source, target), time, amount, purpose)

    def record(
        self, source: np.ndarray, target: np.ndarray, time: np.ndarray, amount: np.ndarray, purpose: str
    ) -> None:
        """Keep the transfers that would show in the seized statements."""
        cents = np.rint(np.abs(amount) * 100).astype(np.int64)
        shows = (self.seized[source] | self.seized[target]) & (time >= 0) & (time < self.days * DAY)
        shows &= (source != target) & (cents > 0)
        source, target, time = (column[shows].astype(np.int32) for column in (source, target, time))
        purposes = np.full(len(time), PURPOSES.index(purpose), np.int8)
        self.payments.append(Payments(source, target, time, cents[shows], purposes))

    @property
    def recorded(self) -> int:
        return sum(len(batch.time) for batch in self.payments)

    def _card(self, account: np.ndarray, time: np.ndarray) -> np.ndarray:
        account = account.astype(np.int32)
        rows = np.flatnonzero((self.next_card_use > 0)[account])
        for _ in range(2):
            card = account[rows]
            moved = (time[rows] >= self.next_card_from[card]) & self.chance(
                self.next_card_use[card], len(rows)
            )
            rows = rows[moved]
            account[rows] = self.next_card[account[rows]]
        return account
