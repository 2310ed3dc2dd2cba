"""load, unload, files, matches and intermediary, on a real case."""

import hashlib
import zipfile

import pytest

from tests.loaders.desk import LIST, write
from tests.loaders.test_rules import A, B, C, month, statement
from upline import Case
from upline.errors import CaseError, InputError
from upline.graph import ledger_writes
from upline.jobs.evidence import applying
from upline.jobs.evidence.store import Store

PAYER = statement(
    A,
    f"05 10:00:00,out,50,{B},950",
    f"06 10:00:00,out,oops,{B}",
    f"07 10:00:00,in,0,{C},950",
    f"08 10:00:00,in,8,{C},999",
)
PAYEE = statement(B, f"05 10:00:30,in,50,{A},50")


def graph_of(case):
    edges = case.query("MATCH (a)-[t:TRANSFER|PAID|NET_FLOW]->(b) RETURN a.id, type(t), b.id, properties(t)")
    accounts = case.query("MATCH (a:Account) RETURN properties(a)")
    rows = [
        [sorted(cell.items()) if isinstance(cell, dict) else cell for cell in row]
        for table in (edges, accounts)
        for row in table.to_numpy()
    ]
    return sorted(map(str, rows))


def test_every_row_of_a_folder_is_accounted_for(case, upline, tmp_path):
    payer, *_ = write(tmp_path, PAYER, PAYEE, b"%PDF-1.7", "")
    outcome = upline("load", case.path, tmp_path)
    assert outcome.status == 1
    for words in (
        "2.csv: it is a PDF",
        "3.csv: it is empty",
        '0.csv, row 3: unreadable amount "oops"',
        "balance breaks in 1 place",
    ):
        assert words in outcome.err
    first, second = upline("files", case.path, "--format", "json").rows
    assert [first[name] for name in ("read", "used", "duplicate", "excluded", "rejected", "breaks")] == [
        4,
        2,
        0,
        1,
        1,
        1,
    ]
    assert (first["first"], first["last"], first["totals"]) == (
        "2024-03-05",
        "2024-03-08",
        "in 8.00 out 50.00",
    )
    assert first["sha256"] == hashlib.sha256(payer.read_bytes()).hexdigest()
    assert (second["used"], second["duplicate"]) == (0, 1)
    assert {copy.read_text() for copy in (case.path / "evidence").iterdir()} == {PAYER, PAYEE}

    def listed(group):
        return [
            (r["file"], r["row"], r["reason"])
            for r in upline("files", case.path, "--rows", group, "--format", "json").rows
        ]

    assert listed("duplicate") == [(2, 2, "counted under file 1, row 2")]
    assert listed("rejected") == [(1, 3, 'unreadable amount "oops"')]
    assert listed("excluded") == [(1, 4, "the amount is zero")]
    assert listed("breaks") == [(1, 5, None)]
    assert upline("files", case.path, "0.csv", "--row", 3, "--format", "json").rows[0]["amount"] == "oops"
    assert case.file_totals()["used"].sum() == 58
    assert case.statement_periods()["account"].tolist() == [A, B]
    assert "5 rows read = 2 used + 1 duplicate" in upline("files", case.path).err


def test_loading_twice_changes_nothing_and_unloading_undoes(case, upline, tmp_path):
    payer, payee = write(tmp_path, PAYER, PAYEE)
    case.load(payer)
    before = graph_of(case)
    assert case.load(payer).already_loaded == ["0.csv"]
    with zipfile.ZipFile(tmp_path / "more.zip", "w") as archive:
        archive.write(payee, "b.csv")
        archive.writestr("c.csv", LIST + f"{C},9,1,2024-03-01\n")
    assert case.load(tmp_path / "more.zip").transfers == 1
    assert case.source_rows(2, 2)["account"].tolist() == [B]
    assert "several files" in upline("files", case.path, "more.zip", "--row", 2).err
    assert "cover all files" in upline("files", case.path, 1, "--totals").err
    assert upline("unload", case.path, "more.zip").status == 0
    assert graph_of(case) == before
    assert len(list((case.path / "evidence").iterdir())) == 1
    assert case.load(payee).files["file"].tolist() == [4]
    assert "no file nothing.csv" in upline("unload", case.path, "nothing.csv").err


def test_a_reversal_with_no_original_is_pointed_out(case, tmp_path):
    rows = "A,B,5,2024-01-01\nA,B,-5,2024-01-02\nA,B,-9,2024-01-02\n" + "B,C,1,2024-01-03\n" * 3
    (warning,) = case.load(*write(tmp_path, LIST + rows)).warnings
    assert "0.csv, row 4: its minus or memo marks a reversal" in warning
    assert "Such rows: 1." in warning


def test_an_option_that_would_be_ignored_is_refused(case, upline, tmp_path):
    assert "two values" in upline("load", case.path, tmp_path, "--map", "memo=a", "--map", "memo=b").err
    for asked in ("pass-through", "--account", A), ("graphml", "--param", f"account={A}"):
        assert " for " in upline("export", case.path, *asked, "--output", tmp_path / "out.csv").err
    assert not (tmp_path / "out.csv").exists()


def test_a_load_rewrites_only_the_transfers_that_change(case, tmp_path, monkeypatch):
    payer, payee = write(tmp_path, PAYER, PAYEE)
    case.load(payer)
    edges = "MATCH ()-[t:TRANSFER]->() RETURN elementId(t) AS id, t.other_rows AS others ORDER BY t.row"
    before = case.query(edges)
    written = []
    monkeypatch.setattr(ledger_writes, "add_transfers", lambda graph, rows: written.extend(rows["row"]))
    case.load(payee)
    after = case.query(edges)
    assert (written, after["id"].tolist(), list(after["others"][0])) == ([], before["id"].tolist(), [2])


def test_a_dry_run_reports_the_same_and_changes_nothing(case, upline, tmp_path):
    payer, payee = write(tmp_path, PAYER, PAYEE)
    outcome = upline("load", tmp_path / "new", payer, "--dry-run")
    assert "amount=amount" in outcome.err
    assert not (tmp_path / "new").exists()
    case.load(payer)
    before = graph_of(case)
    rehearsed = upline("load", case.path, payee, "--dry-run", "--format", "json").rows[0]
    assert (rehearsed["duplicate"], graph_of(case), len(case.files())) == (1, before, 1)


def test_a_saved_mapping_in_the_case_is_recognised(case, upline, tmp_path):
    one, two = write(tmp_path, "von,an,summe,tag\nA,B,5,1\n", "von,an,summe,tag\nA,B,6,2\n")
    assert "Its columns are: von, an, summe, tag" in upline("load", case.path, one).err
    mapping = [
        "--map=source=von",
        "--map=target=an",
        "--map=amount=summe",
        "--map=time=tag",
        "--time-format=days",
    ]
    assert (
        upline("load", case.path, one, *mapping, "--save-layout", case.path / "layouts/mine.toml").status == 0
    )
    assert upline("load", case.path, two, "--format", "json").rows[0]["layout"] == "mine"


def test_a_ruling_changes_the_ledger_and_outlives_its_files(case, upline, tmp_path):
    paths = write(tmp_path, month(A, f"05,out,50,{B}"), month(B, f"07,in,50,{A}"))
    case.load(*paths)
    (match,) = upline("matches", case.path, "--format", "json").rows
    assert (match["kind"], case.status()["transfers"], case.files()["doubtful"].tolist()) == (
        "late",
        1,
        [1, 1],
    )
    assert upline("matches", case.path, "--reject", match["match"], "--reason", "two invoices").status == 0
    assert (case.status()["transfers"], len(case.matches())) == (2, 0)
    case.unload(*paths)
    case.load(*reversed(paths))
    assert case.status()["transfers"] == 2
    case.rule(match["match"], same=True)
    assert (case.status()["transfers"], case.matches(ruled=True)["ruling"].tolist()) == (1, ["confirmed"])
    assert case.query("MATCH (r:Ruling) RETURN r.reason ORDER BY r.number").iloc[0, 0] == "two invoices"
    with pytest.raises(InputError, match="no doubtful match"):
        case.rule("0123456789", same=True)


def test_a_repeat_can_be_ruled_a_twin(case, tmp_path):
    case.load(*write(tmp_path, statement(A, f"05,out,5,{B}"), statement(A, f"05,out,5,{B}", f"06,in,1,{B}")))
    case.rule(case.matches()["match"].tolist(), same=False)
    assert case.files()["used"].tolist() == [1, 2]


def test_an_intermediary_stays_marked_through_later_loads(case, upline, tmp_path):
    payer, payee = write(tmp_path, PAYER, PAYEE)
    case.load(payer)
    assert upline("intermediary", case.path, B).status == 0
    case.load(payee)
    marked = "MATCH (a:Account {kind: 'intermediary'}) RETURN a.id AS id"
    assert case.query(marked)["id"].tolist() == [B]
    case.mark_intermediary(B, marked=False)
    assert case.query(marked).empty
    assert "no account 404" in upline("intermediary", case.path, "404").err


def test_zoned_and_unzoned_times_mix_only_once_the_case_has_a_zone(case, tmp_path):
    payer, zoned = write(tmp_path, PAYER, statement(B, f"05T02:00:00Z,in,50,{A}"))
    case.load(payer)
    with pytest.raises(InputError, match="--timezone"):
        case.load(zoned)
    assert case.load(zoned, timezone="Asia/Shanghai").transfers == 0
    hours = case.query("MATCH ()-[t:TRANSFER]->() RETURN t.timestamp.hour AS hour")["hour"]
    assert hours.tolist() == [2, 2]
    with pytest.raises(CaseError, match="can't become UTC"):
        case.load(zoned, timezone="UTC")


@pytest.mark.parametrize("earlier", [0, 1])
def test_a_killed_load_is_rolled_back_and_can_be_run_again(case, tmp_path, monkeypatch, earlier):
    paths = write(tmp_path, PAYER, statement(B, f"05 10:00:30,in,50,{A},50", "06,out,7,cash,43"))
    case.load(*paths[:earlier])
    before = graph_of(case)

    def killed(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(applying, "finish", killed)
        case.load(*paths)
    assert (graph_of(case), len(case.files())) == (before, earlier)
    case.load(*paths)
    assert case.status()["transfers"] == 3


def test_an_unload_is_in_the_log_even_if_killed_right_after_its_commit(case, tmp_path, monkeypatch):
    case.load(*write(tmp_path, PAYEE))

    def killed(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr(Store, "forget_postings", killed)
    with pytest.raises(KeyboardInterrupt):
        case.unload(1)
    logged = case.log()[["action", "subject", "author"]].to_numpy().tolist()
    assert logged == [["unload", "0.csv", case.author], ["load", "0.csv", case.author]]


def test_another_analysts_folder_matches_against_files_that_it_never_saw(case, tmp_path):
    payer, payee = write(tmp_path, PAYER, PAYEE)
    case.load(payer)
    with Case.create(tmp_path / "other", uri=case.status()["uri"]) as other:
        assert other.load(payee).files["duplicate"].tolist() == [1]
        with pytest.raises(CaseError, match=r"no copy of 0\.csv"):
            other.source_rows(1, 2)
    assert case.file_rows(2)["group"].tolist() == ["duplicate"]


def test_a_changed_copy_is_never_shown_as_evidence(case, tmp_path):
    case.load(*write(tmp_path, PAYEE))
    next((case.path / "evidence").iterdir()).write_text(PAYEE.replace("50", "60"))
    with pytest.raises(CaseError, match="SHA-256 differs"):
        case.source_rows(1, 2)
