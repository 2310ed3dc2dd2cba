import csv
import zipfile
from decimal import Decimal
from urllib.parse import parse_qs, urlsplit

import fastexcel
import networkx as nx
import pandas as pd
import pytest

from upline.errors import InputError
from upline.reports.graphml import save_graphml
from upline.reports.spreadsheets import save_table

TEXTS = [
    "0062220000111100012",
    "=1+1",
    "@SUM(A1)",
    "{=A1}",
    "http://example.com",
    "<r><t>张三</t></r>",
    "1e5",
]


def sheet(path):
    return fastexcel.read_excel(path).load_sheet(0).to_polars()


def test_in_a_workbook_text_stays_text(tmp_path):
    save_table(pd.DataFrame({"=account": TEXTS}), tmp_path / "out.XLSX")
    assert sheet(tmp_path / "out.XLSX")["=account"].to_list() == TEXTS
    cells = zipfile.ZipFile(tmp_path / "out.XLSX").read("xl/worksheets/sheet1.xml").decode()
    assert "<f" not in cells
    assert cells.count('t="s"') == len(TEXTS) + 1


def test_a_workbook_loses_no_digit_and_names_the_zone(tmp_path):
    row = {"small": Decimal("12.30"), "long": Decimal("123456789012.123456789")}
    row["at"] = pd.Timestamp("2024-03-01 20:00", tz="Asia/Shanghai")
    save_table(pd.DataFrame([row]), tmp_path / "out.xlsx")
    assert sheet(tmp_path / "out.xlsx").to_dicts() == [
        {
            "small": 12.3,
            "long": "123456789012.123456789",
            "at (Asia/Shanghai)": pd.Timestamp("2024-03-01 20:00"),
        }
    ]


def test_no_csv_cell_is_a_formula(tmp_path):
    save_table(pd.DataFrame({"memo": ["=1+1", " +1", "张三"], "kept": Decimal("-1.5")}), tmp_path / "out.csv")
    rows = list(csv.reader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert rows == [["memo", "kept"], ["'=1+1", "-1.5"], ["' +1", "-1.5"], ["张三", "-1.5"]]


def test_a_failed_export_leaves_the_old_file(tmp_path):
    (tmp_path / "out.xlsx").write_text("old")
    with pytest.raises(InputError, match="Write CSV"):
        save_table(pd.DataFrame({"memo": ["x" * 40_000]}), tmp_path / "out.xlsx")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_graphml_survives_any_name(tmp_path):
    save_graphml([{"id": 'a"<', "name": "</data>&\x01"}], [], tmp_path / "out.graphml")
    assert dict(nx.read_graphml(tmp_path / "out.graphml").nodes.items()) == {
        'a"<': {"name": "</data>&\ufffd"}
    }


def test_a_subgraph(planted, upline, tmp_path):
    assert (
        upline("export", planted.path, "graphml", "--account", "ORG", "--output", tmp_path / "g").status == 0
    )
    graph = nx.read_graphml(tmp_path / "g")
    assert sorted(graph.edges(data="amount")) == [
        ("AG1", "ORG", 590),
        ("ORG", "BOSS", 400),
        ("ORG", "EARLY", 10),
    ]
    assert graph.nodes["ORG"]["known_role"] == "organizer"
    planted.export_graphml(tmp_path / "g")
    assert sorted(nx.read_graphml(tmp_path / "g")) == ["AG1", "BOSS", "G1", "G2", "G3", "ORG"]


@pytest.mark.parametrize(
    "command",
    [["export", "transfers", "--param", "account=G1"], ["trace", "G1"], ["requests"], ["charges"], ["rings"]],
)
def test_any_result_can_be_a_spreadsheet(planted, upline, tmp_path, command):
    name, *rest = command
    outcome = upline(name, planted.path, *rest, "--output", tmp_path / "out.xlsx")
    assert f"Wrote {len(sheet(tmp_path / 'out.xlsx'))} rows" in outcome.err
    assert len(sheet(tmp_path / "out.xlsx"))


def test_a_list_can_carry_bloom_links(planted, upline):
    rows = upline(
        "charges", planted.path, "AG1", "--bloom", "https://bloom.example/", "--format", "json"
    ).rows
    link = parse_qs(urlsplit(rows[0]["bloom"]).query)
    assert link == {"search": ["Counterparties of AG1"], "perspective": ["Upline"], "run": ["true"]}
