"""One whole investigation, from an empty case to the report, with nothing but the browser."""

import io
from decimal import Decimal

import pandas as pd
from playwright.sync_api import expect

from upline.simulation import Scenario, simulate

ODD_FILE = "Wer,Wem,Wann,Wieviel\nA-1,A-2,01/02/2020 10:00,70.25\nA-2,A-3,03/02/2020 11:00,30.00\n"


def test_a_whole_investigation(case, serving, enter, tmp_path):
    ring = simulate(Scenario("deposit", 3, accounts=120, transfers=2_500, days=42, labelled=0.5))
    files = [*ring.write_statements(tmp_path / "statements"), tmp_path / "odd.csv"]
    files[-1].write_text(ODD_FILE)
    ring.labels.write_csv(tmp_path / "labels.csv")
    with serving(case) as served:
        ada = enter(served)
        load(ada, files, ring)
        total = ring.transfers["amount"].sum() + Decimal("100.25")
        assert f"{total:,.2f}" in ada.open("/")
        analyse(ada, tmp_path / "labels.csv")
        top = correct_the_top_suspect(ada, case)
        explore_the_graph(ada, top)
        trace(ada, case, top)
        ask(ada, top)
        report = download_the_report(ada, case)
        assert f"{total:,.2f}" in report
        assert "Confessed on 3 March" in report
        assert "Seen at the casino, twice" in report
        assert "Wrote a note" in ada.open("/log")
    log = case.log()
    assert set(log["author"]) == {"Ada"}
    assert set(log["action"]) == {"load", "labels", "label", "note", "run", "export"}
    assert not list(case.path.glob(".incoming*"))


def load(ada, files, ring):
    ada.sees("This case has no transfers yet")
    ada.follow("Add evidence")
    with ada.turning():
        ada.page.locator("input[type=file]").set_input_files(files)
    ada.sees("1 file can't be read as it is")
    ada.page.get_by_label("Time zone").fill(ring.timezone)
    ada.page.get_by_role("option", name=ring.timezone).click()
    ada.page.get_by_label("Currency").fill(ring.currency)
    ada.press(f"Load {len(files) - 1} files")
    ada.sees("Press Apply first")
    ada.press("Close")
    ada.follow("Apply")
    ada.follow("Correct the mapping")
    ada.choose("Wer", "the payer's account, in a transfer list")
    ada.choose("Wem", "the payee's account, in a transfer list")
    ada.choose("Wieviel", "the amount; signed, unless there is a direction")
    ada.follow("Apply and preview")
    ada.sees("Choose the order of dates")
    ada.choose("Order of dates", "Day first (31/12)")
    ada.follow("Apply and preview")
    ada.sees("2020-02-03 11:00:00")
    ada.follow("Back to the preview")
    ada.press(f"Load {len(files)} files")
    ada.sees("The files are loaded.")
    ada.sees(f"{len(ring.transfers) + 2:,}")
    ada.follow("Periods covered")
    expect(ada.page.locator(".spans")).to_have_count(25)


def analyse(ada, labels):
    ada.follow("Suspects")
    ada.press("Import known roles")
    with ada.turning():
        ada.page.locator("input[type=file]").set_input_files(labels)
    ada.press("Analyse")
    ada.sees("Analysing")
    ada.sees("The analysis is finished.")
    ada.sees("The rarest role comes first")


def correct_the_top_suspect(ada, case):
    top = case.suspects()["account"][0]
    assert ada.page.locator("a.account").first.inner_text() == top
    ada.follow(top)
    ada.page.locator("button.step").first.click()
    ada.press("Source")
    ada.sees("counterparty_name")
    ada.page.reload()
    ada.sees("Why it scores")
    ada.press("Confirm or correct")
    ada.choose("Role", "Mule")
    ada.press("Record the finding")
    ada.sees("Say what this finding rests on.")
    ada.page.get_by_label("Reason").fill("Confessed on 3 March")
    ada.follow("Record the finding")
    ada.sees("The predictions are stale")
    ada.page.get_by_label("New note").fill("Seen at the casino")
    ada.follow("Add the note")
    ada.press("Revise")
    ada.page.get_by_label("Note", exact=True).fill("Seen at the casino, twice")
    ada.follow("Save")
    first = case.current_run()
    ada.press("Analyse again")
    ada.follow("See what changed")
    assert case.current_run()["previous"] == first["id"]
    assert case.account(top)["known_roles"][0] == "mule"
    assert ada.page.locator("a.account").all_inner_texts() == list(case.role_changes()["account"][:25])
    ada.follow("To check")
    ada.sees("Accounts that would teach the most")
    return top


def explore_the_graph(ada, top):
    def drawn():
        ada.page.locator(".scene svg text").first.wait_for()
        return {words for words in ada.page.locator(".scene svg text").all_text_contents() if words.isdigit()}

    ada.open(f"/account?id={top}")
    with ada.turning():
        ada.page.locator(".heading").get_by_text("Graph", exact=True).click()
    before = drawn()
    other = min(before - {top})
    ada.page.locator(".scene svg").get_by_text(other, exact=True).click()
    ada.follow("Expand")
    assert drawn() > before
    assert ada.download("Save as a picture").startswith(b"\x89PNG")
    ada.page.locator(".scene svg").get_by_text(top, exact=True).click()
    ada.follow("Hide")
    assert top not in drawn()
    with ada.turning():
        ada.page.go_back()
    assert top in drawn()
    ada.press("Find paths")
    ada.page.get_by_label("From account").fill("A-1")
    ada.page.get_by_label("To account").fill("A-3")
    ada.follow("Find")
    expect(ada.page.locator(".scene svg")).to_contain_text("A-2")
    with ada.turning():
        ada.page.get_by_label("From", exact=True).fill("2020-02-04")
    ada.sees("No transfers in this currency and period")


def trace(ada, case, top):
    paid = case.turnover([top]).iloc[0]
    ada.follow("Trace")
    ada.page.get_by_label("Account").fill(top)
    ada.follow("Trace")
    ada.sees(f"Where {paid.paid:,.2f} {paid.currency} went")
    ada.sees("Lowest balance")
    ada.sees("Statements to request")
    ada.page.locator(".nicegui-echart svg path").first.wait_for(state="attached")


def ask(ada, top):
    with ada.turning():
        ada.page.locator(".top input").fill(top[:9])
        ada.page.keyboard.press("Enter")
    ada.sees("Confirm or correct")
    ada.follow("Queries")
    ada.follow("Cypher console")
    ada.page.get_by_label("Cypher").fill("MATCH (a:Account) DETACH DELETE a")
    ada.follow("Run")
    ada.sees("A query may only read this case")


def download_the_report(ada, case):
    ada.follow("Suspects")
    ada.page.locator("th").get_by_text("Account").click()
    expect(ada.page.locator("a.account")).to_have_text(sorted(case.suspects()["account"])[:25])
    ada.page.locator(".q-pagination").get_by_text("2", exact=True).click()
    expect(ada.page.locator("a.account")).to_have_text(sorted(case.suspects()["account"])[25:50])
    ada.page.get_by_placeholder("Search", exact=True).fill(wanted := case.suspects()["account"][5])
    expect(ada.page.locator("a.account")).to_have_text([wanted])
    ada.press("Export")
    assert list(pd.read_csv(io.BytesIO(ada.download("CSV")), dtype=str)["account"]) == [wanted]
    ada.follow(wanted)
    with ada.turning():
        ada.page.go_back()
    expect(ada.page.locator("a.account")).to_have_text([wanted])
    ada.follow("Report")
    assert ada.download("Download the workbook").startswith(b"PK")
    return ada.download("Download the report").decode()
