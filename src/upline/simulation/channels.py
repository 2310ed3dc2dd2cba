"""The ways that money travels: straight, split under a cap, in cash, or through someone's card."""

import numpy as np

from upline.simulation.world import DAY, HOUR, MINUTE, World

MOST_PARTS = 4


class Channel:
    """One ring's habits of paying."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.cash_share = world.draw(0.01, 0.15)
        cap = world.rounded(np.array([world.wage * world.draw(30, 250)]))[0]
        self.cap = cap if world.rng.random() < 0.5 else np.inf

    def pay(self, source: np.ndarray, target: np.ndarray, time: np.ndarray, amount: np.ndarray) -> None:
        """Negative amounts run from target to source."""
        back = amount < 0
        source, target, amount = np.where(back, target, source), np.where(back, source, target), abs(amount)
        cash = self.world.chance(self.cash_share, len(time))
        self._in_cash(source[cash], target[cash], time[cash], amount[cash])
        self._under_cap(source[~cash], target[~cash], time[~cash], amount[~cash])

    def _in_cash(self, source: np.ndarray, target: np.ndarray, time: np.ndarray, amount: np.ndarray) -> None:
        """Nothing links the two ends, and either may never touch the bank."""
        world = self.world
        notes = world.rounded(amount, digits=2)
        for person, sign, moment in ((source, 1, time), (target, -1, world.after(time, DAY))):
            banked = world.chance(0.5, len(time))
            machine = world.cash_machines[person[banked] % len(world.cash_machines)]
            world.pay(person[banked], machine, moment[banked], sign * notes[banked], "cash")

    def _under_cap(
        self, source: np.ndarray, target: np.ndarray, time: np.ndarray, amount: np.ndarray
    ) -> None:
        for _ in range(MOST_PARTS):
            split = (amount > self.cap) & (amount <= self.cap * MOST_PARTS)
            self.world.pay(source, target, time, np.where(split, self.cap, amount), "ring")
            source, target, amount = source[split], target[split], amount[split] - self.cap
            time = self.world.after(time[split], 2 * MINUTE)


def batches(
    account: np.ndarray, time: np.ndarray, amount: np.ndarray, window: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each account's receipts summed by window: the account, the time of the last, and the sum."""
    key = account.astype(np.int64) << 32 | (np.maximum(time, 0) // window).astype(np.int64)
    keys, batch = np.unique(key, return_inverse=True)
    last = np.zeros(len(keys), np.int64)
    np.maximum.at(last, batch, time)
    return keys >> 32, last, np.bincount(batch, amount, len(keys))


def pass_on(
    world: World, card: np.ndarray, time: np.ndarray, amount: np.ndarray, window: float = HOUR
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """When mules send on what they received, and how much is left after their cut."""
    card, last, total = batches(card, time, amount, window)
    kept = world.draw(0.008, 0.025)
    return card, world.after(last, world.draw(15, 90) * MINUTE, 1.6), np.floor(total * (1 - kept))


def rotating_card(world: World, cards: np.ndarray, group: np.ndarray, time: np.ndarray) -> np.ndarray:
    """The card in use for each group of payers at each time. A few serve at once, for days or weeks."""
    lanes = max(1, round(len(cards) / world.draw(3, 9)))
    turns = -(-len(cards) // lanes)
    cycle = min(world.draw(10, 90) * turns, world.days) * DAY
    # Some cards are frozen almost at once, and others last.
    lives = np.cumsum(world.rng.lognormal(0, 1, (lanes, turns)), axis=1)
    retired = (lives / lives[:, -1:] + np.arange(lanes)[:, None]).ravel()
    lane, turn = np.divmod(np.searchsorted(retired, group % lanes + time % cycle / cycle, "right"), turns)
    return cards[(turn * lanes + lane) % len(cards)]
