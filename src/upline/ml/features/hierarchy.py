"""An account's place in the network: its rank, its downline, and the loops that it sits on."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.csgraph import connected_components

from upline.ml.features.catalogue import Catalogue
from upline.ml.features.groups import Groups
from upline.ml.features.network import Network, shares
from upline.ml.features.scales import COUNT, NUMBER, SHARE

STEPS = 12
# Paths through busier accounts say little, and there are quadratically many.
BUSIEST_GO_BETWEEN = 30


class Hierarchy:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.breadth = network.partners.sum(axis=1)

    @cached_property
    def upline(self) -> csr_array:
        """Each account's main counterparty among those with more turnover. Equals share the place."""
        links = self.network.turnover.tocoo()
        # Single precision hides the last bits, which depend on the order of a sum.
        turnover, value = links.sum(axis=1).astype(np.float32), links.data.astype(np.float32)
        value = np.where(turnover[links.col] > turnover[links.row], value, np.nan)
        main = value == Groups(links.row.astype(np.int32), len(turnover)).summary(value).most[links.row]
        return shares(csr_array((np.ones(main.sum()), (links.row[main], links.col[main])), shape=links.shape))

    @cached_property
    def two_steps(self) -> csr_array:
        """From each account to each other: through how many go-betweens it pays it."""
        quiet = diags_array((self.breadth <= BUSIEST_GO_BETWEEN).astype(float))
        paths = self.network.payees @ quiet @ self.network.payees
        return (paths - diags_array(paths.diagonal())).tocsr()

    def gather(self, links: csr_array, own: np.ndarray | float, carried: float = 1) -> np.ndarray:
        """Each account's own amount, plus what it gathers along the links from up to STEPS away."""
        total = np.zeros(self.network.accounts)
        for _ in range(STEPS):
            total = own + carried * (links @ total)
        return total


HIERARCHY = Catalogue[Hierarchy]()


@HIERARCHY(COUNT)
def downline(place: Hierarchy) -> np.ndarray:
    """has {value} accounts in its downline (smaller ones that deal mainly with it, and theirs in turn)"""
    return place.gather(place.upline.T, 1) - 1


@HIERARCHY(COUNT)
def direct_downline(place: Hierarchy) -> np.ndarray:
    """is the main counterparty of {value} smaller accounts"""
    return place.upline.sum(axis=0)


@HIERARCHY(NUMBER)
def downline_depth(place: Hierarchy) -> np.ndarray:
    """has a downline that lies {value} tiers below it on average"""
    below = downline(place)
    return np.where(below > 0, place.gather(place.upline.T, below) / below, 0)


@HIERARCHY(NUMBER)
def tiers_above(place: Hierarchy) -> np.ndarray:
    """has {value} tiers of larger accounts above it"""
    return place.gather(place.upline, place.upline.sum(axis=1))


@HIERARCHY(NUMBER)
def trophic_level(place: Hierarchy) -> np.ndarray:
    """receives money that has changed hands {value} times on its way up"""
    gains = shares((place.network.paid.T - place.network.paid).astype(np.float32).maximum(0).tocsr())
    return place.gather(gains, gains.sum(axis=1), carried=0.9)


@HIERARCHY(SHARE)
def sole_partner(place: Hierarchy) -> np.ndarray:
    """is the only known counterparty of {value} of its counterparties"""
    return place.network.partners @ (place.breadth == 1) / place.breadth


@HIERARCHY(COUNT, spreads=False)
def cluster(place: Hierarchy) -> np.ndarray:
    """lies in a connected group of {value} accounts"""
    _, group = connected_components(place.network.partners, directed=False)
    return np.bincount(group)[group]


@HIERARCHY(COUNT)
def loops_of_three(place: Hierarchy) -> np.ndarray:
    """lies on {value} loops of three accounts"""
    return (place.two_steps * place.network.payers).sum(axis=1)


@HIERARCHY(COUNT)
def loops_of_four(place: Hierarchy) -> np.ndarray:
    """lies on {value} loops of four accounts"""
    return (place.two_steps * place.two_steps.T).sum(axis=1)


@HIERARCHY(COUNT)
def scatters(place: Hierarchy) -> np.ndarray:
    """reaches one account through as many as {value} go-betweens"""
    return place.two_steps.max(axis=1).toarray()


@HIERARCHY(COUNT)
def gathers(place: Hierarchy) -> np.ndarray:
    """is reached by one account through as many as {value} go-betweens"""
    return place.two_steps.max(axis=0).toarray()
