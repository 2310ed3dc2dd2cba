"""Bloom itself can't be installed, so its files are tried on a fresh Neo4j restored from the dump."""

import json
import re
from pathlib import Path

import neo4j
import py2neo
import pytest

from upline import Case
from upline.servers.neo4j import LocalNeo4j

TOTALS = """MATCH ()-[e]->() RETURN type(e) AS type, e.currency AS currency, count(*) AS edges,
sum(e.exact[0]) AS billionths, sum(e.exact[1]) AS units ORDER BY type, currency"""
TYPED = {"$account": "AG1", "$other": "G1", "$text": "G1, G2", "$role": "gambler", "$ring": 1}


@pytest.fixture(scope="module")
def exported(tmp_path_factory, environment, plant, upline):
    folder = tmp_path_factory.mktemp("bloom")
    case = Case.create(folder / "case", timezone="Asia/Shanghai")
    try:
        plant(case).analyse("forest")
        case.structure()
        totals, suspects = case._workspace.graph.read(TOTALS), case.suspects("gambler")
        outcome = upline("export", case.path, "bloom", "--output", folder / "out")
    finally:
        case.stop()
    assert outcome.status == 0, outcome.err
    return folder / "out", totals, suspects


@pytest.fixture(scope="module")
def restored(exported, tmp_path_factory):
    server = LocalNeo4j(tmp_path_factory.mktemp("restored"))
    server.admin("database", "load", f"--from-path={exported[0]}", "neo4j")
    server.start()
    yield server
    server.stop()


@pytest.fixture(scope="module")
def run(restored):
    with neo4j.GraphDatabase.driver(restored.uri, auth=("neo4j", restored.password)) as driver:
        yield lambda query, **parameters: driver.execute_query(query, parameters, routing_="r").records


@pytest.fixture(scope="module")
def perspective(exported):
    return json.loads((exported[0] / "perspective.json").read_text())


def drawn(records):
    values = [value for record in records for value in record if value is not None]
    assert all(isinstance(value, neo4j.graph.Node | neo4j.graph.Relationship) for value in values)
    return {value["id"] if isinstance(value, neo4j.graph.Node) else value.type for value in values}


def test_the_dump_restores_with_equal_totals(exported, run):
    assert [record.data() for record in run(TOTALS)] == exported[1]
    assert {row["type"] for row in exported[1]} >= {"TRANSFER", "NET_FLOW", "LIKELY_UPLINE"}


def test_every_search_phrase_draws_something(perspective, run):
    assert len(perspective["templates"]) == len(Case.catalogue())
    for phrase in perspective["templates"]:
        names = [parameter["name"] for parameter in phrase["params"]]
        assert (
            set(re.findall(r"\$\w+", phrase["cypher"]))
            == set(names)
            == set(re.findall(r"\$\w+", phrase["text"]))
        )
        typed = TYPED | ({"$account": "G2"} if "Common" in phrase["text"] else {})
        typed |= {"$account": "G1"} if "Round" in phrase["text"] else {}
        assert drawn(run(phrase["cypher"], **{name[1:]: typed[name] for name in names})), phrase["text"]


def test_scene_actions_start_from_the_selection(perspective, run):
    selection = [record[0] for record in run("MATCH (a:Account {id: 'G1'}) RETURN elementId(a)")]
    assert {
        action["name"]: drawn(run(action["cypher"], nodes=selection))
        for action in perspective["sceneActions"]
    } == {
        "Counterparties": {"G1", "AG1", "FIRM", "SHOP", "NET_FLOW"},
        "Upline (inferred)": {"G1", "AG1", "ORG", "BOSS", "NET_FLOW", "LIKELY_UPLINE"},
        "Downline (inferred)": set(),
        "Round trips": {"G1", "AG1", "NET_FLOW"},
        "Accounts of the same holder": {"G1"},
    }


def test_the_perspective_styles_what_is_in_the_graph(perspective, run):
    (category,) = perspective["categories"]
    stored = {record[0] for record in run("MATCH (a:Account) UNWIND keys(a) AS key RETURN key")}
    rules = {rule["basedOn"].rpartition("_")[0]: rule for rule in category["styleRules"]}
    assert set(rules) <= stored
    assert rules["predicted_role"]["applyColor"]
    assert rules["degree"]["applySize"]
    assert {"TRANSFER", "PAID"} <= set(perspective["hiddenRelationshipTypes"])
    assert all(kind["size"] for kind in perspective["relationshipTypes"])
    assert len(perspective["metadata"]["pathSegments"]) == len(perspective["relationshipTypes"])


@pytest.mark.parametrize("client", [neo4j, py2neo])
def test_the_docs_examples_list_suspects(exported, restored, client):
    page = (Path(__file__).parents[2] / "docs/investigating.md").read_text(encoding="utf-8")
    (example,) = re.findall(rf"```python\n(from {client.__name__} import .*?)```", page, re.DOTALL)
    scope = {"uri": restored.uri, "password": restored.password}
    exec(example, scope)
    assert len(scope["suspects"])
    assert [row["account"] for row in scope["suspects"]] == exported[2]["account"].tolist()
