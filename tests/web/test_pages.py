"""Every page, on a case whose names, memos, roles and files are HTML, Cypher, templates and formulas."""

import csv
import io
import re
import subprocess
import sys
import time
import zipfile
from urllib.parse import urlencode

import pandas as pd
import polars as pl
import pytest
from playwright.sync_api import expect

from upline.simulation import Scenario, simulate

HTML = '<img src=x onerror="alert(1)"></script><b id=planted>'
TEMPLATE = "{{ alert(2) }} ${alert(3)} `{b}` {a|x}"
CYPHER = "'}) DETACH DELETE n //"
FORMULA = '=HYPERLINK("x","y")'
TEXT = f"{FORMULA} {HTML} {TEMPLATE} {CYPHER}"
ROLE, FILE = "<i id=planted>boss", "<b id=planted>.csv"
HEADER = "account,name,timestamp,direction,amount,currency,counterparty,counterparty_name,memo"


@pytest.fixture(scope="module")
def planted(new_case, tmp_path_factory):
    """The case. Its account 9001 has TEXT for a name, and one transfer with 9002 is in doubt."""
    folder, ring = tmp_path_factory.mktemp("planted"), simulate(Scenario("deposit", 3, 80, 800, days=28))
    other = ring.accounts["account"][0]
    statements = {
        FILE: [
            ("9001", TEXT, "2021-01-04 10:00", "out", "500.00", "USD", "9002", "Bea", TEXT),
            ("9001", TEXT, "2021-01-06 10:00", "in", "70.00", "USD", other, "", TEXT),
            ("9001", TEXT, "2021-01-09 10:00", "out", "5.00", "USD", other, "", ""),
            *[
                ("9001", TEXT, f"2021-01-{day} 10:00", "in", "1.00", "USD", "9003", "", "")
                for day in range(10, 30)
            ],
            ("9001", TEXT, "2021-01-30 10:00", "out", HTML, "USD", other, "", ""),
        ],
        "bea.csv": [("9002", "Bea", "2021-01-05 09:00", "in", "500.00", "USD", "9001", TEXT, "")],
    }
    for name, rows in statements.items():
        with (folder / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([HEADER.split(","), *rows])
    ring.write_transfers(folder / "list.csv")
    case = new_case(timezone="UTC")
    case.load(folder)
    case.label(ring.labels.to_pandas())
    case.label(pd.DataFrame({"account": ["9001", "9002"], "role": ROLE}), reason=TEXT)
    case.note("9001", TEXT)
    case.analyse()
    return case


@pytest.fixture(scope="module")
def served(planted, serving):
    with serving(planted) as served:
        yield served


def addresses(case):
    """Each view, and the planted text that it must show."""
    number = case.files().set_index("name")["file"][FILE]
    console = f"MATCH (a {{id: '9001'}}) RETURN a.name AS `:{HTML}`, a, {{`:x`: 'alert(4)'}} AS map"
    return {
        "/?currency=USD": ROLE,
        "/evidence": FILE,
        "/evidence?view=matches": "9002",
        "/evidence?view=periods": "9001",
        f"/evidence/file?file={number}": "<img src=x",
        f"/evidence/source?file={number}&row=2": TEXT,
        "/suspects": "",
        "/suspects?view=check": "",
        "/suspects?view=changed": "",
        "/suspects?view=findings": TEXT,
        "/account?id=9001": TEXT,
        "/account?id=9002&view=counterparties": TEXT,
        "/account?id=9001&view=transfers": TEXT,
        "/account?id=9001&view=hierarchy": TEXT,
        f"/account?{urlencode({'id': HTML})}": HTML,
        "/graph": ROLE,
        "/graph?open=9001&currency=USD": FORMULA[:10],
        "/trace?account=9001": FORMULA[:10],
        f"/queries?{urlencode({'name': 'find', 'text': CYPHER})}": TEXT,
        "/queries?name=paths&account=9001&other=9002": "500.00",
        f"/queries?{urlencode({'name': 'cypher', 'cypher': console})}": f":{HTML}",
        "/report": "",
        "/log": TEXT,
    }


def test_every_view_speaks_chinese_and_keeps_text_as_text(planted, served, enter):
    accounts = planted.status()["accounts"]
    analyst = enter(served, HTML + "`${alert(5)}", locale="zh-CN")
    page = analyst.page
    for address, planted_text in addresses(planted).items():
        analyst.open(address)
        expect(page.locator(".page")).to_contain_text(planted_text)
        assert page.locator("#planted, img[src=x]").count() == 0, address
        assert page.locator(".notice.error").count() == ("img" in address and "cypher" not in address), (
            address
        )
        ours = page.locator("h2, th, .tabs, .q-field__label, .q-btn .block").all_inner_texts()
        english = [
            words for words in ours if re.search("[a-z]{3}", re.sub(f"Cypher|arrow_upward|{ROLE}", "", words))
        ]
        assert english == [] or "cypher" in address, address
    assert HTML in page.locator(".analyst").inner_text()
    assert planted.status()["accounts"] == accounts


def test_a_view_opens_by_its_address_and_a_tip_stays_text(served, enter):
    page = enter(served).page
    page.goto(f"http://{served.address}/graph?open=9001&currency=USD")
    page.locator(".scene svg").get_by_text("9001", exact=True).hover()
    expect(page.locator(".tip")).to_contain_text(TEXT)
    assert page.locator("#planted").count() == 0
    page.get_by_role("button", name="中文").click()
    expect(page.locator("h1")).to_have_text("关系图")


def test_leaving_a_page_closes_its_dialog(served, enter):
    analyst = enter(served)
    analyst.open("/account?id=9001&view=transfers")
    analyst.press("Source")
    analyst.follow("Link to these rows")
    expect(analyst.page.locator(".dialog")).to_have_count(0)


def test_no_download_holds_a_formula_or_markup(served, enter):
    analyst = enter(served)
    analyst.open("/account?id=9001&view=transfers")
    analyst.press("Export")
    assert pd.read_csv(io.BytesIO(analyst.download("CSV")))["memo"][0] == f"'{TEXT}"
    analyst.press("Export")
    workbooks = [analyst.download("Excel workbook")]
    analyst.follow("Dossier")
    workbooks.append(analyst.download("Download the workbook"))
    for workbook in workbooks:
        sheets = pl.read_excel(io.BytesIO(workbook), sheet_id=0, raise_if_empty=False)
        with zipfile.ZipFile(io.BytesIO(workbook)) as parts:
            assert not any(b"<f>" in parts.read(name) for name in parts.namelist())
        assert any(TEXT in sheet.to_numpy() for sheet in sheets.values())
    report = analyst.download("Download the report").decode()
    analyst.page.set_content(report)
    assert analyst.page.locator("#planted, img, script").count() == 0
    assert analyst.page.locator("body").inner_text().count(TEXT) >= 4


def test_a_ruling_and_an_unload_change_the_totals_and_are_logged(planted, served, enter):
    transfers, analyst = planted.status()["transfers"], enter(served, "Grace")
    counted_once = planted.matches()["counted_once"].item()
    analyst.open("/evidence?view=matches")
    analyst.press("Compare and rule")
    analyst.sees("bea.csv, row 2")
    analyst.press("Two transfers" if counted_once else "The same transfer")
    analyst.sees("The ruling is recorded.")
    assert planted.status()["transfers"] == transfers + (1 if counted_once else -1)
    expect(analyst.page.locator("tbody")).to_contain_text(
        "Two transfers" if counted_once else "The same transfer"
    )
    analyst.follow("Files")
    analyst.follow("bea.csv")
    analyst.press("Unload")
    analyst.sees("Unload this file?")
    analyst.press("Unload")
    analyst.sees("The file is unloaded.")
    log = planted.log()
    assert list(log["author"][:2]) == ["Grace", "Grace"]
    assert list(log.loc[log["subject"] == "bea.csv", "action"]) == ["unload", "load"]


def test_a_cancelled_analysis_leaves_the_last_run(planted, served, enter):
    run, analyst = planted.current_run()["id"], enter(served)
    analyst.press("Analyse again")
    analyst.press("Cancel")
    analyst.sees("The job was cancelled.")
    assert planted.current_run()["id"] == run


def test_with_a_broker_an_analysis_goes_to_a_worker(planted, served, enter):
    run, analyst = planted.current_run()["id"], enter(served, "Grace")
    with subprocess.Popen([sys.executable, "-m", "upline", "worker", planted.path]) as worker:
        try:
            while planted.workers().empty:
                assert worker.poll() is None
                time.sleep(0.2)
            analyst.press("Analyse again")
            analyst.sees("The analysis is finished.")
        finally:
            worker.terminate()
            worker.wait()
            planted.stop()  # its own Redis
    assert planted.jobs()[["task", "state", "author"]].to_numpy().tolist() == [
        ["analyse", "succeeded", "Grace"]
    ]
    assert planted.current_run()["previous"] == run
