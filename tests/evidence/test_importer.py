"""A large first load goes through Neo4j's offline importer, and must come out as any other would."""

from contextlib import nullcontext
from unittest.mock import patch

import pandas as pd
import pytest

from upline import Case
from upline.gds_jobs import net_flow
from upline.progress import watched_by
from upline.simulation import Scenario, simulate

AWKWARD = pd.DataFrame(
    [
        ("x1", "x2", "0.1", "EUR", 'a "quoted"\nmemo, in two lines'),
        ("x1", "x2", "0.2", "EUR", "long " * 120_000),
        ("x2", "x1", "0.3", "EUR", None),
        ("x1", "x2", "9" * 26 + ".999999999", "ETH", None),
        ("x1", "x2", "9" * 26, "ETH", None),
        ("x2", "x1", "0.000000001", "ETH", "中文"),
        ("x3", "x3", "7", "EUR", None),
    ],
    columns=["source", "target", "amount", "currency", "memo"],
).assign(timestamp="2024-03-01T10:00:00.000001Z")
CONTENTS = (
    "MATCH (a:Account) RETURN a {.*, run_id: null} AS x",
    "MATCH (l:Label) RETURN l {.*, at: valueType(l.at)} AS x",
    "MATCH (c:UplineCase) RETURN c {.revision, .label_revision, .loads_begun, .unfinished_load} AS x",
    """MATCH (a:Account)-[e]->(b)
    RETURN e {.*, timestamp: toString(e.timestamp), type: type(e), ends: [a.id, b.id]} AS x""",
)


@pytest.fixture
def always_import(monkeypatch):
    monkeypatch.setattr("upline.jobs.load.WORTH_IMPORTING", 1)


def contents(case):
    tables = (case._workspace.graph.read(query) for query in CONTENTS)
    return [sorted(repr(sorted(row["x"].items())) for row in rows) for rows in tables]


def test_it_gives_the_graph_and_roles_of_the_separate_steps(own_folder, new_case, tmp_path, always_import):
    ring = simulate(Scenario("deposit", 5, 120, 3_000, days=40, labelled=0.5))
    ring.write_statements(tmp_path / "statements")
    labels = pd.concat([ring.labels.to_pandas(), pd.DataFrame({"account": "x1", "role": ["mule", "agent"]})])
    files, stages = (tmp_path / "statements", AWKWARD), []

    stepwise = new_case(timezone=ring.timezone)
    stepwise.load(*files)
    stepwise.label(labels)
    stepwise.analyse()
    imported = Case.create(own_folder, timezone=ring.timezone)
    with watched_by(lambda name, _: stages.append(name) or nullcontext(lambda done: None)):
        imported.run(*files, labels=labels)

    assert "Importing transfers" in stages
    assert (stages.count("Learning roles"), stages.count("Reading transfers")) == (1, 0)
    assert contents(imported) == contents(stepwise)
    lead = stepwise.suspects()["account"][0]
    assert imported.explain(lead).reasons.equals(stepwise.explain(lead).reasons)


def test_an_interrupted_import_leaves_no_transfer_and_no_label(own_folder, always_import):
    case, labels = Case.create(own_folder), pd.DataFrame({"account": ["x1"], "role": ["agent"]})
    with patch.object(net_flow, "net_all", side_effect=KeyboardInterrupt), pytest.raises(KeyboardInterrupt):
        case.run(AWKWARD, labels=labels)
    assert case.files().empty
    accounts, stored_labels, _, edges = contents(case)
    assert accounts == stored_labels == edges == []
    assert case.run(AWKWARD, labels=labels)["labels"] == 1
    assert case.status()["transfers"] == len(AWKWARD)
