"""What every model in the registry must do."""

from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest

from upline.ledger.arrays import Ledger
from upline.ml.inputs import CaseGraph, Labels
from upline.ml.registry import MODELS, model_named

AGENTS, GAMBLERS = 12, 60
every_model = pytest.mark.parametrize("name", MODELS)


def ring(days=20, unit=1.0, visitor=False):
    """Gamblers stake small amounts with agents, who pass large ones to a boss."""
    random = np.random.default_rng(0)
    stakes = [(f"gambler{g:02}", f"agent{g % AGENTS:02}", 10) for g in range(GAMBLERS)]
    takings = [(f"agent{a:02}", "boss", 400) for a in range(AGENTS)]
    start = datetime(2024, 3, 1, tzinfo=UTC)
    rows = [
        (source, target, size * unit * random.uniform(1, 2), start + timedelta(random.uniform(0, days)))
        for source, target, size in (stakes + takings) * 4 + [("visitor", "agent00", 10)] * 2 * visitor
    ]
    ledger = Ledger.from_frame(pl.DataFrame(rows, ["source", "target", "amount", "timestamp"], orient="row"))
    size = len(ledger.accounts)
    received, paid = (np.bincount(end, ledger.value, size) for end in (ledger.target, ledger.source))
    centralities = {"in_degree": received, "out_degree": paid, "degree": received + paid}
    centralities |= {"betweenness": (received * paid > 0) / size, "closeness": (paid > 0) / size}
    case = CaseGraph(ledger.accounts, lambda: ledger, lambda: centralities)
    roles = pl.DataFrame({"account": ledger.accounts.ids, "role": ledger.accounts.ids.str.extract(r"(\D+)")})
    return case, Labels.from_frame(roles, ledger.accounts)


def assert_well_formed(prediction, labels, count):
    assert prediction.roles == labels.roles
    assert prediction.scores.shape == (count, len(labels.roles))
    assert ((prediction.scores >= 0) & (prediction.scores <= 1)).all()
    assert prediction.likeliest.shape == prediction.supported.shape == (count,)


@every_model
def test_finds_held_out_agents_and_repeats_itself_though_a_role_has_no_example(name):
    case, labels = ring()
    boss = labels.roles.index("boss")
    is_known = (np.arange(len(labels)) % 3 > 0) & (labels.first != boss)
    known, held_out = labels.take(is_known), labels.take(~is_known & (labels.first != boss))
    model, twin = (model_named(name)(seed=3).fit(case, known) for _ in range(2))
    prediction = model.predict(case, held_out.accounts)

    assert_well_formed(prediction, labels, len(held_out))
    agent = labels.roles.index("agent")
    scores = prediction.scores[:, agent]
    assert scores[held_out.first == agent].mean() > scores[held_out.first != agent].mean()
    assert boss not in prediction.likeliest
    np.testing.assert_array_equal(twin.predict(case, held_out.accounts).scores, prediction.scores)
    some = model.predict(case, held_out.accounts[::-2])
    np.testing.assert_allclose(some.scores, prediction.scores[::-2], atol=1e-4)
    assert_well_formed(model.predict(case, held_out.accounts[:0]), labels, 0)


@every_model
def test_copes_with_one_example_a_role_and_huge_amounts_on_a_single_day(name):
    case, labels = ring(days=0.5, unit=1e23)
    known = labels.take(np.unique(labels.first, return_index=True)[1])
    others = np.setdiff1d(labels.accounts, known.accounts)

    assert_well_formed(model_named(name)().fit(case, known).predict(case, others), labels, len(others))


@pytest.mark.parametrize("name", ["forest", "iforest", "mhd-cnn"])
def test_the_papers_models_name_no_role_on_two_transfers(name):
    case, labels = ring(visitor=True)
    is_visitor = labels.first == labels.roles.index("visitor")
    prediction = model_named(name)().fit(case, labels.take(~is_visitor)).predict(case, labels.accounts)

    assert prediction.supported.tolist() == (~is_visitor).tolist()
