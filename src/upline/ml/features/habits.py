"""Sizes, timing and counterparties of an account's payments, and the same of its receipts."""

import numpy as np

from upline.ml.features.catalogue import Catalogue
from upline.ml.features.scales import COUNT, DURATION, NUMBER, RATIO, SHARE
from upline.ml.features.transfers import Side

HABITS = Catalogue[Side]()


@HABITS(COUNT)
def transfers(side: Side) -> np.ndarray:
    """has {value} {transfers}"""
    return side.own.count


@HABITS(COUNT)
def partners(side: Side) -> np.ndarray:
    """has {value} {partners}"""
    return side.partners.count


@HABITS(COUNT)
def transfers_per_partner(side: Side) -> np.ndarray:
    """has {value} {transfers} for each of its {partners}"""
    return side.own.count / side.partners.count


@HABITS(RATIO)
def total(side: Side) -> np.ndarray:
    """has {transfers} worth {value} a hundred of the case's median transfer"""
    return side.value / 100


@HABITS(RATIO)
def usual_size(side: Side) -> np.ndarray:
    """usually has {transfers} of {value} the case's median transfer"""
    return np.exp(side.sizes.mean)


@HABITS(RATIO)
def smallest(side: Side) -> np.ndarray:
    """has {transfers} as small as {value} the case's median transfer"""
    return np.exp(side.sizes.least)


@HABITS(RATIO)
def largest(side: Side) -> np.ndarray:
    """has {transfers} as large as {value} the case's median transfer"""
    return np.exp(side.sizes.most)


@HABITS(NUMBER)
def size_spread(side: Side) -> np.ndarray:
    """has {transfers} whose sizes vary by {value} on a log scale"""
    return side.sizes.spread


@HABITS(SHARE)
def round_amounts(side: Side) -> np.ndarray:
    """has round amounts in {value} of its {transfers}"""
    return side.own.mean(side.transfers.digits <= 2)


@HABITS(NUMBER)
def digits(side: Side) -> np.ndarray:
    """has {transfers} with {value} significant digits on average"""
    return side.own.mean(side.transfers.digits)


@HABITS(SHARE)
def repeated_amounts(side: Side) -> np.ndarray:
    """repeats the amount before in {value} of its {transfers}"""
    return side.own.total(side.own.since_previous(side.transfers.size) == 0) / np.fmax(side.own.count - 1, 0)


@HABITS(DURATION)
def usual_gap(side: Side) -> np.ndarray:
    """usually goes {value} between {transfers}"""
    return np.expm1(side.gaps.mean)


@HABITS(DURATION, spreads=False)
def shortest_gap(side: Side) -> np.ndarray:
    """goes as little as {value} between {transfers}"""
    return np.expm1(side.gaps.least)


@HABITS(DURATION, spreads=False)
def longest_gap(side: Side) -> np.ndarray:
    """goes as long as {value} between {transfers}"""
    return np.expm1(side.gaps.most)


@HABITS(NUMBER)
def gap_spread(side: Side) -> np.ndarray:
    """has gaps between {transfers} that vary by {value} on a log scale"""
    return side.gaps.spread


@HABITS(DURATION)
def span(side: Side) -> np.ndarray:
    """has {transfers} over a span of {value}"""
    return side.times.most - side.times.least


@HABITS(NUMBER)
def per_active_day(side: Side) -> np.ndarray:
    """has {value} {transfers} a day, on days with any"""
    return side.own.count / side.own.total(side.own.since_previous(side.transfers.day) != 0)


@HABITS(SHARE, spreads=False)
def stage_of_life(side: Side) -> np.ndarray:
    """has its average one of its {transfers} {value} of the way through its life"""
    opened, closed = side.transfers.opened, side.transfers.closed
    return np.where(closed > opened, (side.times.mean - opened) / (closed - opened), np.nan)


@HABITS(SHARE)
def evenings(side: Side) -> np.ndarray:
    """has {value} of its {transfers} between 19:00 and 03:00"""
    return side.hours[19:].sum(axis=0) + side.hours[:3].sum(axis=0)


@HABITS(SHARE, spreads=False)
def office_hours(side: Side) -> np.ndarray:
    """has {value} of its {transfers} between 09:00 and 17:00"""
    return side.hours[9:17].sum(axis=0)


@HABITS(SHARE, spreads=False)
def busiest_hour(side: Side) -> np.ndarray:
    """has {value} of its {transfers} in one hour of the day"""
    return side.hours.max(axis=0)


@HABITS(SHARE)
def busiest_weekday(side: Side) -> np.ndarray:
    """has {value} of its {transfers} on one day of the week"""
    return side.weekdays.max(axis=0)


@HABITS(SHARE, spreads=False)
def weekends(side: Side) -> np.ndarray:
    """has {value} of its {transfers} at weekends"""
    return side.weekdays[5:].sum(axis=0)


@HABITS(SHARE)
def main_partner(side: Side) -> np.ndarray:
    """has {value} of the value of its {transfers} with one of its {partners}"""
    return side.partners.summary(side.transfers.pair_value).most / side.value


@HABITS(SHARE)
def one_off_partners(side: Side) -> np.ndarray:
    """has only one transfer with {value} of its {partners}"""
    return side.partners.mean(side.transfers.pairs.count == 1)


@HABITS(SHARE)
def two_way_partners(side: Side) -> np.ndarray:
    """has money going both ways with {value} of its {partners}"""
    return side.partners.mean(side.transfers.way_back >= 0)
