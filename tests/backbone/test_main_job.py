import subprocess
import sys

import pandas as pd
import pytest

from upline import Case
from upline.graph import ledger_reads
from upline.jobs import room
from upline.simulation import Scenario, simulate


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, ring = (
        tmp_path_factory.mktemp("ring"),
        simulate(Scenario("credit", 3, 250, 6_000, days=60, labelled=0.5)),
    )
    ring.write_transfers(folder / "transfers.csv")
    ring.labels.write_csv(folder / "labels.csv")
    return folder / "transfers.csv", folder / "labels.csv", ring


def test_one_command_takes_transfers_to_roles_on_the_graph(case, files, upline):
    transfers, labels, ring = files
    command = "run", case.path, transfers, "--labels", labels, "--format", "json"
    [run] = upline(*command).rows
    accounts = case.query("MATCH (a:Account) RETURN a {.*} AS a")["a"].apply(pd.Series).set_index("id")
    assert set(accounts["run_id"]) == {run["id"]}
    promised = [
        "likeliest_role",
        "role_score",
        "in_degree",
        "out_degree",
        "degree",
        "betweenness",
        "closeness",
    ]
    assert accounts[promised].notna().all(axis=None)
    truth = ring.main_roles.to_pandas().set_index("account")["role"]
    unlabelled = accounts[accounts["known_role"].isna()]
    assert (unlabelled["likeliest_role"] == truth[unlabelled.index]).mean() > 0.8

    suspects = pd.DataFrame(upline("suspects", case.path, "--format", "json").rows).set_index("account")
    assert len(suspects) > 0
    assert "uninvolved" not in set(suspects["predicted_role"])
    assert (suspects["predicted_role"] == accounts.loc[suspects.index, "predicted_role"]).all()

    upline(*command).rows  # noqa: B018
    assert (case.status()["transfers"], case.status()["stale"]) == (6_000, False)
    again = case.query("MATCH (a:Account) RETURN a.id AS id, a.role_score AS score").set_index("id")["score"]
    assert again.to_dict() == accounts["role_score"].to_dict()

    case.label(pd.DataFrame({"account": [unlabelled.index[0]], "role": ["agent"]}))
    assert "stale" in upline("suspects", case.path).err


HEADER = "source,target,amount,timestamp\n"
GOOD = HEADER + "a1,a2,5,2024-03-01T10:00:00Z\n"


@pytest.mark.parametrize(
    ("transfers", "labels", "cause"),
    [
        ("source,target,timestamp\na1,a2,2024-03-01T10:00:00Z\n", "a1,agent", "amount"),
        (HEADER + "a1,a2,five,2024-03-01T10:00:00Z\n", "a1,agent", "five"),
        (HEADER + "a1,a2,5,soon\n", "a1,agent", "soon"),
        ("", "a1,agent", "t.csv"),
        (GOOD, "b1,agent", "No label matches"),
        (GOOD, "", "l.csv"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_the_case_as_it_was(
    case, upline, tmp_path, transfers, labels, cause
):
    (tmp_path / "t.csv").write_text(transfers)
    (tmp_path / "l.csv").write_text(f"account,role\n{labels}\n")
    before = case.status()
    failed = upline("run", case.path, tmp_path / "t.csv", "--labels", tmp_path / "l.csv")
    assert (failed.status, failed.out, failed.err.count("Error: ")) == (1, "", 1)
    assert cause in failed.err.partition("Error: ")[2]
    assert case.status() == before
    assert case.files().empty


def test_the_demo_never_joins_real_evidence(case, transfer_list, upline):
    case.load(transfer_list([("a1", "a2", 5)]))
    assert "holds other evidence" in upline("demo", case.path).err
    assert case.status()["transfers"] == 1


def test_help_imports_nothing_heavy():
    heavy = {"neo4j", "numpy", "pandas", "polars", "sklearn", "torch", "celery", "nicegui"}
    script = "import sys, upline.cli.main; print(*sys.modules)"
    assert not heavy & set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_work_too_large_for_the_machine_is_refused_before_it_starts(case, files, upline, monkeypatch):
    transfers, labels, _ = files
    case.load(pd.read_csv(transfers, dtype=str).head(100))
    before = case.status()
    monkeypatch.setenv("UPLINE_MEMORY_GB", "0.5")
    for command in ["run", case.path, transfers, "--labels", labels], ["analyse", case.path]:
        refused = upline(*command)
        assert refused.status == 1
        assert "GB of memory" in refused.err
    assert case.status() == before


def test_more_accounts_than_neo4j_could_publish_are_refused_before_it_starts(
    own_folder, files, upline, monkeypatch
):
    monkeypatch.setattr(room, "HEAP_AN_ACCOUNT", 2**30)
    refused = upline("run", own_folder, files[0])
    assert (refused.status, "memory for Neo4j" in refused.err) == (1, True)
    assert Case(own_folder)._workspace.is_new


@pytest.mark.parametrize("job", ["analyse", "evaluate"])
def test_a_job_that_a_load_trips_up_starts_again(case, files, transfer_list, monkeypatch, job):
    transfers, labels, _ = files
    case.load(transfers)
    case.label(labels)
    late, read_currencies = [transfer_list([("a1", "a2", 5, "CNY")])], ledger_reads.read_currencies

    def tripped(graph):
        if late:
            case.load(late.pop())
            raise TypeError("an edge vanished while it was read")
        return read_currencies(graph)

    monkeypatch.setattr(ledger_reads, "read_currencies", tripped)
    result = getattr(case, job)("naive-bayes")
    assert not late
    assert not result["stale"] if job == "analyse" else result["macro_f1"].notna().all()
