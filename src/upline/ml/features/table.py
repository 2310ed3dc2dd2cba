"""All the features of a case that don't depend on labels, and their descriptions."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from upline.ledger.arrays import Ledger
from upline.ml.features.catalogue import Feature, Measure
from upline.ml.features.flow import FLOW, Flow
from upline.ml.features.habits import HABITS
from upline.ml.features.hierarchy import HIERARCHY, Hierarchy
from upline.ml.features.network import Network, average, highest, lowest
from upline.ml.features.pairs import PAIRS, Pairs
from upline.ml.features.scales import COUNT
from upline.ml.features.transfers import Transfers
from upline.ml.inputs import Arrays, CaseGraph

# Change it with any formula or scale, and rebuild the shipped model.
EDITION = "flow-features-2"
POOLS = {"averages": average, "is as high as": highest, "is as low as": lowest}
SIDES = {"receipts": "payers", "payments": "payees"}
NEIGHBOURS = {
    "payers": ("its average payer", "receipts"),
    "payees": ("its average payee", "payments"),
    "main_partners": ("its average counterparty, weighted by value,", "both"),
    "two_steps": ("the average account two steps from it", "both"),
}


def _own() -> Iterator[tuple[Measure, Feature]]:
    for side, partners in SIDES.items():
        for habit in HABITS:
            sentence = habit.phrase.format(value="{value}", transfers=side, partners=partners)
            yield habit, Feature(f"{side}.{habit.name}", habit.scale.name, sentence, "habits", side)
    for family, measures in ("flow", FLOW), ("hierarchy", HIERARCHY):
        for one in measures:
            yield one, Feature(f"{family}.{one.name}", one.scale.name, one.phrase, family, "both")


def _of_pairs() -> Iterator[Feature]:
    ends = {"receipts": ("the payer", "this account"), "payments": ("this account", "the payee")}
    for side, (payer, payee) in ends.items():
        for verb, pool in POOLS.items():
            for one in PAIRS:
                subject = one.phrase.format(payer=payer, payee=payee)
                sentence = f"across its {SIDES[side]}, {subject} {verb} {{value}}"
                yield Feature(f"{side}.{pool.__name__}.{one.name}", one.scale.name, sentence, "pairs", side)


def _of_neighbours() -> Iterator[Feature]:
    for view, (who, about) in NEIGHBOURS.items():
        for own in (OWN[column] for column in SPREADING):
            yield Feature(f"{view}.{own.name}", own.scale, f"{who} {own.sentence}", "neighbours", about)


OWN = tuple(feature for _, feature in _own())
SPREADING = [column for column, (measure, _) in enumerate(_own()) if measure.spreads]
FEATURES = (*OWN, *_of_pairs(), *_of_neighbours())
_ACTIVITY = [feature.name for feature in OWN].index("flow.activity")


@dataclass(frozen=True)
class Table:
    codes: np.ndarray  # uint8, accounts by FEATURES
    network: Network
    pair_codes: np.ndarray  # the network's pairs by PAIRS

    @cached_property
    def activity(self) -> np.ndarray:
        """Each account's number of transfers with others. Exact up to 15."""
        return np.rint([COUNT.decode(code) for code in range(256)])[self.codes[:, _ACTIVITY]]


def table_of(case: CaseGraph) -> Table:
    return case.once(EDITION, lambda: _spread(case.kept(EDITION, lambda: _measure(case.ledger))))


def _measure(ledger: Ledger) -> Arrays:
    """The part that needs the transfers. It is small, and the rest follows from it quickly."""
    with np.errstate(divide="ignore", invalid="ignore"):
        transfers = Transfers(ledger)
        flow, pairs = Flow(transfers), Pairs(transfers)
        place = Hierarchy(Network(transfers.accounts, pairs.payer, pairs.payee, pairs.value))
    habits = [HABITS.codes(side) for side in (transfers.receiving, transfers.paying)]
    own = np.hstack([*habits, FLOW.codes(flow), HIERARCHY.codes(place)])
    return {
        "own": own,
        "pairs": PAIRS.codes(pairs),
        "payer": pairs.payer,
        "payee": pairs.payee,
        "value": pairs.value,
    }


def _spread(kept: Arrays) -> Table:
    network = Network(len(kept["own"]), kept["payer"], kept["payee"], kept["value"])
    ends = network.pairs_of(network.payee), network.pairs_of(network.payer)
    pooled = [pool(end, kept["pairs"]) for end in ends for pool in POOLS.values()]
    own = np.take(kept["own"], SPREADING, axis=1)
    near = [average(over, own) for over in (network.payers, network.payees, network.turnover)]
    far = average(network.partners, average(network.partners, own))
    return Table(np.hstack([kept["own"], *pooled, *near, far]), network, kept["pairs"])
