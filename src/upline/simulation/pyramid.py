"""A pyramid scheme: members buy shares, and those above them are paid for it."""

import numpy as np

from upline.simulation.channels import Channel, batches, rotating_card
from upline.simulation.world import DAY, HOUR, MONTH_DAYS, World

PAID_LEVELS = 5
MOST_SHARES = 21


def pyramid(world: World, number: int, size: int, budget: int) -> None:
    first, channel = world.enrolled, Channel(world)
    founders = world.enrol(max(6, round(size * world.draw(0.008, 0.02))), "organizer", number)
    cards = world.enrol(max(6, round(size * world.draw(0.015, 0.04))), "mule", number)
    members = world.enrol_people(first + size - world.enrolled, "member", number, world.draw(0.02, 0.1))
    world.upline[cards] = np.resize(founders, len(cards))
    _recruit(world, founders, members, most=int(world.rng.integers(3, 6)))
    collecting, paying = np.split(cards, [len(cards) * 2 // 3])
    buyer, time, amount = _purchases(world, members, budget // 5)
    _collect(channel, collecting, buyer, time, amount)
    _reward(channel, paying, buyer, time, amount)
    _keep_in_touch(channel, buyer, time)


def _recruit(world: World, founders: np.ndarray, members: np.ndarray, most: int) -> None:
    """In order of joining, each member takes a free place, more likely under someone who came lately."""
    places = np.tile(founders, most).tolist()
    for member, luck in zip(members.tolist(), world.rng.random(len(members)), strict=True):
        world.upline[member] = places.pop(int(luck**0.7 * len(places)))
        places += [member] * most


def _purchases(world: World, members: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Everyone buys on joining, and some buy again."""
    joins = np.sort(world.rng.random(len(members)) ** world.draw(0.6, 1.2)) * world.days * 0.85
    again = world.pick(np.arange(len(members)), int(np.clip(count - len(members), 0, 3 * len(members))))
    day = np.r_[joins, world.rng.uniform(joins[again], world.days)]
    buyer = np.r_[members, members[again]]
    price = world.rounded(np.array([world.wage * world.draw(3, 25)]), digits=2)
    in_full = world.chance(world.draw(0.1, 0.5), len(day)) & (np.arange(len(day)) < len(members))
    shares = np.where(in_full, MOST_SHARES, world.rng.geometric(0.45, len(day)))
    return buyer, world.at(day, buyer), price * shares


def _collect(
    channel: Channel, cards: np.ndarray, buyer: np.ndarray, time: np.ndarray, amount: np.ndarray
) -> None:
    """Some pay through their sponsor. The collecting cards are emptied every night."""
    world, sponsor = channel.world, channel.world.upline[buyer]
    helped = world.chance(world.draw(0.15, 0.6), len(buyer))
    channel.pay(buyer[helped], sponsor[helped], time[helped], amount[helped])
    payer, time = np.where(helped, sponsor, buyer), np.where(helped, world.after(time, 3 * HOUR), time)
    card = rotating_card(world, cards, sponsor, time)
    world.pay(payer, card, time, amount, "ring")
    card, last, total = batches(card, time, amount, DAY)
    closing = np.maximum(last, last // DAY * DAY + 20 * HOUR)
    channel.pay(card, world.upline[card], world.after(closing, HOUR / 2), total)


def _reward(
    channel: Channel, cards: np.ndarray, buyer: np.ndarray, time: np.ndarray, amount: np.ndarray
) -> None:
    """On each payday, buyers get a little back, and each level above them a shrinking share."""
    world = channel.world
    cycle = min(world.draw(7, MONTH_DAYS), world.days / 5) // 1 * DAY
    referral = round(world.draw(0.06, 0.15), 2)
    earners, above = [(buyer, time, amount * round(world.draw(0.05, 0.25), 2))], buyer
    for level in range(PAID_LEVELS):
        above = world.upline[above]
        above, time, amount = above[above >= 0], time[above >= 0], amount[above >= 0]
        earners.append((above, time, amount * referral / (level + 1)))
    earner, earned_at, earned = (np.concatenate(column) for column in zip(*earners, strict=True))
    earner, last, earned = batches(earner, earned_at, earned, cycle)
    paid_at = world.after(((last // cycle + 1) * cycle + 10 * HOUR).astype(np.int64), 3 * HOUR, 0.7)
    card = rotating_card(world, cards, earner, paid_at)
    channel.pay(card, earner, paid_at, np.round(earned))
    card, last, needed = batches(card, paid_at, earned, cycle)
    loaded = world.after((last // cycle * cycle).astype(np.int64) - 8 * HOUR, 2 * HOUR, 0.5)
    channel.pay(world.upline[card], card, loaded, world.rounded(needed * 1.02, digits=2))


def _keep_in_touch(channel: Channel, buyer: np.ndarray, time: np.ndarray) -> None:
    """Members pay their sponsors for meetings and lodging."""
    world = channel.world
    dues = world.chance(world.draw(0.3, 0.9), len(buyer))
    buyer, day = buyer[dues], world.after(time[dues], 10 * DAY) // DAY
    amount = world.rounded(world.around(np.full(len(buyer), world.wage), 0.6))
    channel.pay(buyer, world.upline[buyer], world.at(day, buyer), amount)
