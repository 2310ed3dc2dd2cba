"""Notes, and the log of who did what."""

import pandas as pd
import pytest

from upline import Case, UplineError
from upline.graph.schema import holds_nothing


@pytest.fixture
def listed(tmp_path):
    (tmp_path / "list.csv").write_text("source,target,amount,timestamp\nA,B,5,2021-01-01 10:00\n")
    return tmp_path / "list.csv"


def test_a_note_is_superseded_once_and_outlives_its_account(case, listed):
    case.load(listed)
    first = case.note("A", "Seen on Monday")
    with Case(case.path, author="Grace") as hers:
        hers.note("A", "Seen on Tuesday", replaces=first)
    with pytest.raises(UplineError, match="revised meanwhile"):
        case.note("A", "Seen on Friday", replaces=first)
    case.unload("list.csv")
    notes = case.notes("A")
    assert list(notes["text"]) == ["Seen on Tuesday", "Seen on Monday"]
    assert list(notes["author"]) == ["Grace", case.author]
    assert list(notes["superseded"].isna()) == [True, False]


@pytest.mark.parametrize(
    ("account", "text"), [("A", "  "), ("A", "x" * 20_001), ("nobody", "Seen")], ids=range(3)
)
def test_a_note_needs_text_and_an_account(case, listed, account, text):
    case.load(listed)
    with pytest.raises(UplineError, match="note"):
        case.note(account, text)
    assert case.notes().empty


def test_the_log_covers_the_command_line(case, listed, upline, monkeypatch, tmp_path):
    monkeypatch.setenv("UPLINE_AUTHOR", "Grace")
    pd.DataFrame({"account": ["A"], "role": ["agent"]}).to_csv(tmp_path / "labels.csv", index=False)
    commands = [
        ("load", listed),
        ("label", tmp_path / "labels.csv"),
        ("report", "--output", tmp_path),
        ("unload", listed),
    ]
    for command, *arguments in commands:
        assert upline(command, case.path, *arguments).status == 0
    assert case.log()[["author", "action", "subject"]].to_numpy().tolist() == [
        ["Grace", "unload", "list.csv"],
        ["Grace", "export", "report.html, report.xlsx"],
        ["Grace", "label", "A: agent"],
        ["Grace", "load", "list.csv"],
    ]


def test_looking_at_an_empty_case_leaves_it_fit_for_the_importer(case):
    case.note_export("nothing")
    assert (
        case.summary()["transfers"] == len(case.timeline()) == len(case.role_flows()) == len(case.log()) == 0
    )
    assert holds_nothing(case._workspace.graph)
