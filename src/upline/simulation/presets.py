"""Named cases. Published figures rest on them, so neither they nor the habits they draw may change."""

from upline.errors import InputError
from upline.simulation.scenario import Scenario

FIRST_HELD_OUT_SEED = 900_000_000

PRESETS = {
    "demo": Scenario("deposit", 6, 1_000, 40_000, days=120, bystanders=0.35, labelled=0.25, mislabelled=0.02),
    # The sizes of the cases in Han et al. and in Lv et al.
    "benchmark": Scenario("deposit", 1, 4_690, 3_900_000, days=730, bystanders=0.15, contacts=1),
    "pyramid": Scenario(
        "pyramid",
        2,
        10_145,
        500_000,
        days=365,
        bystanders=0.9135,
        labelled=1,
        mislabelled=0,
        members_only=True,
    ),
}

_HELD_OUT_KINDS = ("credit",) * 3 + ("deposit",) * 3 + ("mixed", "pyramid") + ("none",) * 3

# For final scores only. Nothing may be trained or tuned on these.
HELD_OUT = {
    f"held-out-{number}": Scenario.drawn(FIRST_HELD_OUT_SEED + number, kind=kind, wide=True)
    for number, kind in enumerate(_HELD_OUT_KINDS, start=1)
}


def preset(name: str) -> Scenario:
    known = PRESETS | HELD_OUT
    if name not in known:
        raise InputError(f"There is no preset called {name!r}. Use one of: {', '.join(known)}.")
    return known[name]


def development(seed: int, kind: str | None = None) -> Scenario:
    """A small case to train or tune on: 600 to 3,000 accounts, 20,000 to 150,000 transfers."""
    if seed >= FIRST_HELD_OUT_SEED:
        raise InputError(f"Seeds from {FIRST_HELD_OUT_SEED:,} are held out. Choose a smaller one.")
    return Scenario.drawn(seed, kind=kind)
