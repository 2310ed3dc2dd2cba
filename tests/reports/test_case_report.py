"""The case report, as `upline report` writes it."""

import hashlib
import re

import pandas as pd
import polars as pl
import pytest

from upline.simulation import Scenario, simulate

RING = simulate(Scenario("deposit", 3, accounts=100, transfers=1_500, days=28, labelled=0.5))


@pytest.fixture(scope="module")
def evidence(tmp_path_factory):
    path = tmp_path_factory.mktemp("evidence") / "list.csv"
    RING.write_transfers(path)
    lines = path.read_text().splitlines()
    path.write_text("\n".join([*lines, re.sub(r"\d+\.\d\d\b", "lots", lines[-1])]))
    return path


@pytest.fixture(scope="module")
def analysed(new_case, evidence):
    case = new_case(timezone=RING.timezone)
    case.run(evidence, labels=RING.labels.to_pandas())
    return case


def sheets(path):
    return pl.read_excel(path, sheet_id=0, raise_if_empty=False, drop_empty_cols=False)


def parts(page, kind):
    return " ".join(re.findall(rf'<section class="part {kind}">(.*?)</section>', page, re.DOTALL))


def test_the_report_holds_hashes_exclusions_dossiers_and_accuracy(analysed, evidence, upline, tmp_path):
    done = upline("report", analysed.path, "--top", 3, "--output", tmp_path / "r.html")
    assert done.out.split() == [str(tmp_path / "r.html"), str(tmp_path / "r.xlsx")]
    page, book = (tmp_path / "r.html").read_text(encoding="utf-8"), sheets(tmp_path / "r.xlsx")
    facts, predictions = parts(page, "fact"), parts(page, "prediction")
    assert hashlib.sha256(evidence.read_bytes()).hexdigest() in facts
    assert f"{RING.transfers['amount'].sum():,.2f}" in facts
    assert "unreadable amount" in facts
    assert "Measured accuracy" in predictions
    assert "<svg" in predictions
    assert 'class="role' not in facts
    assert 'class="role predicted' not in parts(page, "finding")
    assert not re.search(r'<script|<link|<img|https?:|src=|url\([^#]|href="[^#]', page)
    assert page.count('<article id="dossier') == 3
    assert book["Facts - Totals"]["Amount"].item() == float(RING.transfers["amount"].sum())
    assert list(book["Predictions - Suspects"]["Account"]) == list(analysed.suspects()["account"])
    scores = dict(book["Predictions - Reasons"].group_by("Account").agg(pl.sum("Contribution")).rows())
    assert scores == pytest.approx({a: analysed.account(a)["role_score"] for a in scores}, abs=1e-3)
    assert len(scores) == 3


def test_the_same_case_and_run_give_the_same_figures(analysed, tmp_path):
    first, second = (analysed.report(output=tmp_path / name, top=3) for name in "ab")
    pages = [re.sub("Prepared by.*", "", page.read_text(encoding="utf-8")) for page, _ in (first, second)]
    assert pages[0] == pages[1]
    one, other = sheets(first[1]), sheets(second[1])
    assert [name for name in one if not one[name].equals(other[name])] in ([], ["About"])


def test_the_chinese_report_has_no_english_headings(analysed, tmp_path):
    page, book = analysed.report(output=tmp_path, language="zh", top=2)
    words = re.findall(r"<(?:th|h2|h3|h4)\b[^>]*>([^<]*)", page.read_text(encoding="utf-8"))
    words += [
        heading.partition(" (")[0]
        for name, sheet in sheets(book).items()
        for heading in [name, *sheet.columns]
    ]
    assert len(words) > 100
    assert {word for word in words if re.search("[a-z]{2}", word)} == set()


def test_it_replaces_no_file_that_was_not_named_and_suggests_an_account(analysed, upline, tmp_path):
    (tmp_path / "bank.xlsx").write_text("evidence")
    assert "would replace" in upline("report", analysed.path, "--output", tmp_path / "bank.html").err
    account = RING.accounts["account"][0]
    assert (
        f"Did you mean {account}" in upline("report", analysed.path, account[:-1], "--output", tmp_path).err
    )
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("bank.xlsx", "evidence")]


def test_a_cleared_account_gets_a_dossier_only_by_name_and_a_stale_run_says_so(analysed):
    def dossiers(*accounts):
        page = analysed.report_file("html", accounts, top=2).decode()
        assert "The predictions are stale" in page
        return re.findall(r'<article id="dossier.*?<h2>(\d+)', page, re.DOTALL)

    top = analysed.suspects()["account"][0]
    analysed.label(pd.DataFrame({"account": [top], "role": ["uninvolved"]}), reason="Has an alibi")
    assert top not in dossiers()
    assert dossiers(top) == [top]


def test_an_empty_case_has_no_report(case, upline, tmp_path):
    assert "no transfers yet" in upline("report", case.path, "--output", tmp_path).err
