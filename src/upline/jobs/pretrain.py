"""Rebuilds the model that ships with Upline, from simulated cases."""

from collections.abc import Iterator
from dataclasses import replace

from upline.ledger.arrays import Ledger
from upline.ml.auto.pretraining import pretrain
from upline.ml.inputs import CaseGraph, Labels
from upline.progress import stage
from upline.simulation import Scenario, development, simulate

ROLES = "agent", "gambler", "investor", "member", "mule", "organizer", "uninvolved"
CASES = 900
# Smaller seeds are left for trying out ideas.
FIRST_SEED = 1000


def simulated_model(cases: int = CASES) -> bytes:
    return pretrain(_cases(cases), ROLES).to_bytes()


def simulated_case(scenario: Scenario) -> tuple[CaseGraph, Labels]:
    """With its true roles."""
    simulated = simulate(scenario)
    ledger = Ledger.from_frame(simulated.transfers, simulated.timezone)
    return CaseGraph(ledger.accounts, lambda: ledger, dict), Labels.from_frame(
        simulated.roles, ledger.accounts
    )


def _cases(count: int) -> Iterator[tuple[CaseGraph, Labels]]:
    with stage("Simulating cases", count) as advance:
        for seed in range(FIRST_SEED, FIRST_SEED + count):
            yield simulated_case(_varied(development(seed)))
            advance(1)


def _varied(scenario: Scenario) -> Scenario:
    """Development cases are small, so some are made longer and some wider."""
    match scenario.seed % 20:
        case 0 | 1:
            return replace(scenario, transfers=scenario.transfers * 8, days=scenario.days * 3)
        case 2 | 3:
            return replace(scenario, transfers=scenario.transfers * 4, accounts=scenario.accounts * 4)
        case 4 | 5:
            return replace(scenario, transfers=scenario.accounts * 10, days=max(28, scenario.days // 2))
    return scenario
