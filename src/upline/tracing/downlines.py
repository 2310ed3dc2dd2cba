"""The figures that a charge turns on: who is below each suspect, and what passed between them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field


@dataclass
class Downline:
    holders: set[str] = field(default_factory=set)
    accounts: int = 0
    unidentified: int = 0  # accounts without a holder's ID, each counted as if it were a person
    levels: int = 0
    # By currency, in billionths.
    taken_in: dict[str, int] = field(default_factory=lambda: defaultdict(int))
    paid_back: dict[str, int] = field(default_factory=lambda: defaultdict(int))


@dataclass(frozen=True)
class Suspect:
    person: str  # the holder's main account
    holder: str
    identified: bool


def chain_above(upline: dict[str, str], person: str) -> Iterator[str]:
    while person in upline:
        person = upline[person]
        yield person


def downlines(
    suspects: dict[str, Suspect], upline: dict[str, str], paid: Iterable[tuple[str, str, str, int]]
) -> dict[str, Downline]:
    """By main account. `paid` has payer, payee, currency and billionths for pairs of suspects' accounts."""
    found = {suspect.person: Downline() for suspect in suspects.values()}
    above = {person: dict.fromkeys(chain_above(upline, person)) for person in found}
    for suspect in suspects.values():
        for level, person in enumerate(above[suspect.person], start=1):
            downline = found[person]
            downline.accounts += 1
            downline.unidentified += not suspect.identified
            downline.levels = max(downline.levels, level)
            if suspect.holder != suspects[person].holder:
                downline.holders.add(suspect.holder)
    for payer, payee, currency, billionths in paid:
        payer, payee = suspects[payer].person, suspects[payee].person
        if payee in above[payer]:
            found[payee].taken_in[currency] += billionths
        elif payer in above[payee]:
            found[payer].paid_back[currency] += billionths
    return found
