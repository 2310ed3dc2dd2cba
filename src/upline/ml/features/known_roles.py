"""The labels around an account. The caller leaves out the labels of the accounts that it asks about."""

import numpy as np

from upline.ml.features.catalogue import Feature
from upline.ml.features.network import Network
from upline.ml.features.scales import COUNT, SHARE, SMALL_SHARE
from upline.ml.inputs import Labels

# In the order of `known_roles`.
VIEWS = (
    ("payers", COUNT, "has {value} payers labelled ROLE", "receipts"),
    ("payees", COUNT, "has {value} payees labelled ROLE", "payments"),
    ("payer_share", SHARE, "has ROLE for {value} of its payers' labels", "receipts"),
    ("payee_share", SHARE, "has ROLE for {value} of its payees' labels", "payments"),
    ("payers_payers", SHARE, "has ROLE for {value} of the labels of its payers' payers", "receipts"),
    ("payers_payees", SHARE, "has ROLE for {value} of the labels of its payers' other payees", "receipts"),
    ("payees_payers", SHARE, "has ROLE for {value} of the labels of its payees' other payers", "payments"),
    ("payees_payees", SHARE, "has ROLE for {value} of the labels of its payees' payees", "payments"),
    ("nearby", SHARE, "has ROLE for {value} of the labels within four steps, weighted by nearness", "both"),
    ("turnover", SMALL_SHARE, "has {value} of its turnover with accounts labelled ROLE", "both"),
)


def known_role_features(roles: tuple[str, ...]) -> tuple[Feature, ...]:
    return tuple(
        Feature(f"labels.{view}.{role}", scale.name, sentence.replace("ROLE", role), "labels", about)
        for view, scale, sentence, about in VIEWS
        for role in roles
    )


def known_roles(network: Network, labels: Labels, accounts: np.ndarray) -> np.ndarray:
    """Codes of those features for the accounts at these positions."""
    known = np.zeros((network.accounts, len(labels.roles)))
    known[labels.accounts] = labels.holds
    sides = network.payers, network.payees
    one_step = [side @ known for side in sides]
    two_steps = [rows @ counts for rows in (side[accounts] for side in sides) for counts in one_step]
    nearby = np.zeros_like(known)
    for _ in range(4):
        nearby = network.random_step @ (known + nearby)
    direct = [counts[accounts] for counts in one_step]
    return np.hstack(
        [
            *(COUNT.encode(counts) for counts in direct),
            *(SHARE.encode(_shares(counts)) for counts in (*direct, *two_steps, nearby[accounts])),
            SMALL_SHARE.encode(network.turnover_shares[accounts] @ known),
        ]
    )


def _shares(counts: np.ndarray) -> np.ndarray:
    total = np.einsum("ij->i", counts)[:, None]
    return counts / np.where(total > 0, total, np.nan)
