import json
import subprocess
import sys
import threading

import pytest

from upline import Case
from upline.errors import CaseError, InputError, ServerError
from upline.graph import blobs, leases


def test_someone_elses_database_is_refused_and_left_alone(case, tmp_path):
    graph = case._workspace.graph
    graph.write("MATCH (n) DETACH DELETE n")
    graph.write("CREATE (:Customer {name: 'theirs'})")
    with pytest.raises(CaseError, match="someone else's data"):
        Case.create(tmp_path / "new", uri=graph.uri)
    assert graph.read("MATCH (n) RETURN labels(n) AS labels") == [{"labels": ["Customer"]}]
    assert not (tmp_path / "new").exists()


def test_a_second_folder_joins_the_same_case(new_case, tmp_path, transfer_list):
    case = new_case(timezone="asia/shanghai")
    case.load(transfer_list([("a1", "a2", 1)]))
    with Case.create(tmp_path / "joined", uri=case.status()["uri"]) as joined:
        assert (joined.status()["transfers"], joined.status()["timezone"]) == (1, "Asia/Shanghai")


def test_a_newer_format_is_refused_in_the_folder_and_in_the_database(case):
    case._workspace.graph.write("MATCH (c:UplineCase) SET c.format = 99")
    with pytest.raises(CaseError, match=r"format 99.*Upgrade Upline"):
        Case(case.path).status()
    saved = case.path / "case.json"
    saved.write_text(json.dumps({"format": 98}))
    with pytest.raises(CaseError, match=r"format 98.*Upgrade Upline"):
        Case(case.path)


def test_a_wrong_or_missing_password_is_named(case, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "not-this-one")
    with pytest.raises(ServerError, match="refused the password"):
        Case(case.path).status()
    monkeypatch.delenv("NEO4J_PASSWORD")
    with pytest.raises(CaseError, match="NEO4J_PASSWORD"):
        Case(case.path).status()


def test_a_folder_of_other_files_is_not_taken_over(tmp_path):
    (tmp_path / "letter.txt").touch()
    with pytest.raises(CaseError, match="holds other files"):
        Case.create(tmp_path)


def test_bad_settings_make_no_case(tmp_path):
    with pytest.raises(InputError, match="not a time zone"):
        Case.create(tmp_path / "case", timezone="Beijing")
    assert not (tmp_path / "case").exists()


def test_commands_at_once_lose_and_double_nothing(case, transfer_list, tmp_path):
    for name, rows in {"a": [("a1", "a2", 1)] * 40, "b": [("a2", "a1", 3)] * 10}.items():
        transfer_list(rows).to_csv(tmp_path / f"{name}.csv", index=False)
    commands = [
        [sys.executable, "-m", "upline", "load", case.path, tmp_path / f"{name}.csv"] for name in "aba"
    ]
    assert [process.wait() for process in [subprocess.Popen(command) for command in commands]] == [0, 0, 0]
    assert case.status()["transfers"] == 50
    assert case.query("MATCH (a)-[f:NET_FLOW]->() RETURN a.id, f.amount").values.tolist() == [["a1", 10]]


def test_a_holder_that_stalls_can_write_no_more(case):
    graph, taken = case._workspace.graph, threading.Event()

    def take_over():
        with leases.hold(graph, "test"):
            taken.set()

    with leases.hold(graph, "test") as held:
        threading.Thread(target=take_over).start()
        assert not taken.wait(0.5)
        graph.write("MATCH (l:Lease {name: 'test'}) SET l.until = 0")
        assert taken.wait(30)
        with pytest.raises(CaseError, match="another took over"):
            held.write("CREATE (:Account {id: 'late'})")
    assert case.status()["accounts"] == 0


def test_a_blob_in_parts_is_replaced_whole(case, monkeypatch):
    monkeypatch.setattr(blobs, "PART", 4)
    graph = case._workspace.graph
    for content in b"a longer content", b"short", b"":
        graph.at_once(lambda tx, content=content: blobs.put(tx, "name", content))
        assert blobs.get(graph, "name") == content
