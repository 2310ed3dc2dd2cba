"""What statements say between and above their rows."""

import pytest

from tests.loaders.desk import LIST

ROWS = "date,amount,counterparty\n2024-03-05,-5,33330003\n"


@pytest.mark.parametrize(
    ("line", "account"),
    [
        ("IBAN: DE89 3704 0044 0532 0130 01", "DE89370400440532013001"),
        ("IBAN: GB29 NWBK 6016 1331 9268 19 EUR", "GB29NWBK60161331926819"),
        ("IBAN: BE68 5390 0754 7034 BIC: TESTBEBB", "BE68539007547034"),
        ("Account: 6222 0212 3456 7890 12", "622202123456789012"),
        ("Account: 12-34-56 12345678", "12-34-56 12345678"),
        ("Account: 123456789/0800", "123456789/0800"),
        ("Account: 11110001 2024-03-01 to 2024-03-31", "11110001"),
        ("Counterparty account: 22220002  Account: 11110001", "11110001"),
        ("Account: 11110001.", "11110001"),
        ("账号:[11110001]户名:甲", "11110001"),
        ("卡号:6222 **** **** 1234", "6222 **** **** 1234#"),
        ("Account: 6222 XXXX XXXX 1234", "6222 XXXX XXXX 1234#"),
    ],
)
def test_a_stated_account_number_is_read_whole(read, line, account):
    """The second reading is of the same line above a later section."""
    for text in f"{line}\n{ROWS}", f"Account: 99990009\n{ROWS.replace('-5,', '-7,')}{line}\n{ROWS}":
        (source,) = [source for source, _, amount in read(text).flows if amount == "5"]
        assert source.startswith(account) if "#" in account else source == account


def test_each_section_has_its_own_currency(read):
    section = "Account: 11110001\nCurrency: {}\n" + ROWS
    assert read(section.format("EUR") + section.format("USD")).totals == {"EUR": "5", "USD": "5"}


@pytest.mark.parametrize("header", ["recipient,sender,value,date", "source,target,Amount (USD),timestamp"])
def test_a_second_table_is_not_read_under_the_first_header(read, header):
    found = read(LIST + f"A,B,1,2024-01-01\n\n{header}\nC,D,9,2024-01-01\n")
    assert "row 4 begins a table" in found.refusal


def test_dated_balances_and_totals_are_no_transfers(read):
    rows = [
        "01,Balance brought forward,,1000,1000",
        "02,Total,5,,995",  # a filling station
        "31,Closing balance,,995,995",
        "31,Total,5,,",
    ]
    found = read(
        "account,date,memo,debit,credit,balance\n" + "".join(f"11110001,2024-01-{r}\n" for r in rows)
    )
    assert (found.flows, found.exhibit.warnings) == ([("11110001", "11110001:unnamed", "5")], [])
    assert sorted(found.reasons("skipped")) == [2, 4, 5]
    found = read(LIST + "A,B,1,2024-01-01\nTotal,,3,2024-01-31\n")
    assert found.flows == [("A", "B", "1")]
    assert "row 3 states a total of 3" in found.exhibit.warnings[0]


def test_a_zero_for_the_other_account_joins_no_strangers(read):
    found = read("account,date,amount,counterparty\n11110001,2024-01-01,-5,0\n22220002,2024-01-02,7,0\n")
    assert all(source.split(":")[0] == target.split(":")[0] for source, target, _ in found.flows)
