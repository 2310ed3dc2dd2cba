"""Splits each score among the features, and finds the counterparties behind the strongest."""

import numpy as np
from numba import njit

from upline.ml.auto.trees import Trees
from upline.ml.features.catalogue import Feature
from upline.ml.features.pairs import PAIRS
from upline.ml.features.scales import UNKNOWN
from upline.ml.features.table import OWN, Table
from upline.ml.inputs import Labels
from upline.ml.reasons import FAMILIES, STRONGEST, WITNESSES

BLOCK = 2048  # accounts at a time
BY_VALUE, BY_PAIR, BY_PARTNER = range(3)
SIDES = {"receipts": 1, "payments": 2, "both": 3}
_PAIR_COLUMN = {measure.name: column for column, measure in enumerate(PAIRS)}
_OWN_COLUMN = {feature.name: column for column, feature in enumerate(OWN)}


def strongest(
    trees: Trees, features: tuple[Feature, ...], codes: np.ndarray, roles: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The features that moved each account's margin most, how far, and the others' sum by family."""
    family = np.array([list(FAMILIES).index(feature.family) for feature in features])
    chosen, moved = np.zeros((len(codes), STRONGEST), np.uint16), np.zeros((len(codes), STRONGEST), "f4")
    rest = np.zeros((len(codes), len(FAMILIES)))
    for start in range(0, len(codes), BLOCK):
        block = slice(start, start + BLOCK)
        _pick(
            trees.contributions(codes[block], roles[block]), family, chosen[block], moved[block], rest[block]
        )
    return chosen, moved, rest.astype(np.float32)


@njit(cache=True, nogil=True)
def _pick(
    moves: np.ndarray, family: np.ndarray, chosen: np.ndarray, moved: np.ndarray, rest: np.ndarray
) -> None:
    for row in range(len(moves)):
        for feature in range(len(family)):
            move, place = moves[row, feature], STRONGEST - 1
            rest[row, family[feature]] += move
            if abs(move) > abs(moved[row, place]):
                while place > 0 and abs(move) > abs(moved[row, place - 1]):
                    chosen[row, place], moved[row, place] = chosen[row, place - 1], moved[row, place - 1]
                    place -= 1
                chosen[row, place], moved[row, place] = feature, move
        for place in range(STRONGEST):
            rest[row, family[chosen[row, place]]] -= moved[row, place]


def witnesses(
    table: Table,
    known: Labels | None,
    features: tuple[Feature, ...],
    accounts: np.ndarray,
    chosen: np.ndarray,
    is_high: np.ndarray,
) -> np.ndarray:
    """For each chosen feature, the counterparties that took it furthest from usual, or else the largest."""
    network, roles = table.network, known.roles if known else ()
    partners = np.zeros((network.accounts, len(OWN) + len(roles)), np.uint8)
    partners[:, : len(OWN)] = table.codes[:, : len(OWN)]
    if known:
        partners[known.accounts, len(OWN) :] = known.holds
    rules = np.array([_rule(feature, roles) for feature in features])
    own, other = np.r_[network.payee, network.payer], np.r_[network.payer, network.payee]
    order = np.lexsort((-np.tile(network.value, 2), own))
    starts = np.r_[0, np.cumsum(np.bincount(own, minlength=network.accounts))]
    lists = starts[accounts], starts[accounts + 1], order, other
    return _witnesses(*lists, table.pair_codes, partners, rules, chosen, is_high)


def _rule(feature: Feature, roles: tuple[str, ...]) -> tuple[int, int, int, int]:
    """The sides to look on, what to rank by, its column, and which way (0: as the account is unusual)."""
    sides, (view, _, measure) = SIDES[feature.about], feature.name.partition(".")
    if feature.family == "pairs":
        pool, measure = measure.split(".")
        return sides, BY_PAIR, _PAIR_COLUMN[measure], {"highest": 1, "lowest": -1, "average": 0}[pool]
    if feature.family == "neighbours" and view != "two_steps":
        return sides, BY_PARTNER, _OWN_COLUMN[measure], 0
    view, _, role = measure.partition(".")
    if feature.family == "labels" and view in ("payers", "payees", "payer_share", "payee_share", "turnover"):
        return sides, BY_PARTNER, len(OWN) + roles.index(role), 1
    return sides, BY_VALUE, 0, 1


@njit(cache=True, nogil=True)
def _witnesses(
    first: np.ndarray,
    last: np.ndarray,
    order: np.ndarray,
    other: np.ndarray,
    pairs: np.ndarray,
    partners: np.ndarray,
    rules: np.ndarray,
    chosen: np.ndarray,
    is_high: np.ndarray,
) -> np.ndarray:
    """Each pair is two entries, first as its payee's receipts and then as its payer's payments."""
    found, keys = np.full((len(chosen), STRONGEST, WITNESSES), -1, np.int32), np.zeros(WITNESSES, np.int64)
    for row in range(len(chosen)):
        for slot in range(STRONGEST):
            rule, best = rules[chosen[row, slot]], found[row, slot]
            way = rule[3] if rule[3] else 2 * is_high[row, slot] - 1
            for entry in order[first[row] : last[row]]:
                code, place = 1, 0
                if rule[1] == BY_PAIR:
                    code = pairs[entry % len(pairs), rule[2]]
                elif rule[1] == BY_PARTNER:
                    code = partners[other[entry], rule[2]]
                if code == UNKNOWN or not rule[0] & (1 + (entry >= len(pairs))):
                    continue
                while place < WITNESSES and best[place] >= 0 and keys[place] >= way * code:
                    place += 1
                if place < WITNESSES:
                    for later in range(WITNESSES - 1, place, -1):
                        best[later], keys[later] = best[later - 1], keys[later - 1]
                    best[place], keys[place] = other[entry], way * code
    return found
