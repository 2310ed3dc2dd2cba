"""A small ring whose every answer is known."""

import pytest

# Times are in Shanghai. The row numbers that tests cite count the header as 1.
TRANSFERS = """source,target,amount,timestamp,currency
G1,AG1,0.10,2024-03-01 20:00,CNY
G1,AG1,100.20,2024-03-01 20:10,CNY
G2,AG1,200,2024-03-01 20:20,CNY
G3,AG1,300,2024-03-01 20:30,CNY
AG1,ORG,590,2024-03-01 20:40,CNY
AG1,G1,40,2024-03-05 23:30,CNY
G1,SHOP,7,2024-03-06 00:30,CNY
G2,SHOP,8,2024-03-06 12:00,CNY
G3,SHOP,9,2024-03-06 13:00,CNY
G1,SHOP,5,2024-03-06 14:00,USD
ORG,BOSS,400,2024-03-08 10:00,CNY
FIRM,G1,50,2024-02-01 10:00,CNY
FIRM,G2,50,2024-02-01 10:00,CNY
FIRM,G3,50,2024-02-01 10:00,CNY
ORG,EARLY,10,2024-02-15 10:00,CNY
BOSS,G2,20,2024-03-09 10:00,CNY
AG1,G2,30,2024-02-20 10:00,CNY
AG1,G3,30,2024-02-20 10:00,CNY
"""
ROLES = {"G1": "gambler", "G2": "gambler", "G3": "gambler", "AG1": "agent", "ORG": "organizer"}
ROLES |= {"BOSS": "investor", "SHOP": "uninvolved", "FIRM": "uninvolved"}
STATEMENT = "account,name,id_number,bank,timestamp,direction,amount,currency,balance,counterparty,memo\n"


@pytest.fixture(scope="session")
def plant(tmp_path_factory):
    def into(case):
        folder = tmp_path_factory.mktemp("planted")
        (folder / "march.csv").write_text(TRANSFERS)
        (folder / "labels.csv").write_text("account,role\n" + "".join(f"{a},{r}\n" for a, r in ROLES.items()))
        case.load(folder / "march.csv")
        case.label(folder / "labels.csv")
        return case

    return into


@pytest.fixture(scope="module")
def planted(new_case, plant):
    return plant(new_case(timezone="Asia/Shanghai"))


@pytest.fixture(scope="module")
def stated(new_case, tmp_path_factory):
    """Statements of a victim and of two accounts with one holder. 6222000044440004 has none."""
    statements = {
        "6222000011110001,Vera Victim,ID-1,North Bank": [
            "2024-03-01 10:00:00,out,100,CNY,400,6222000022220002,=1+1",
            "2024-03-04 10:00:00,out,30,CNY,370,6222000033330003,late",
        ],
        "6222000022220002,Max Mule,ID-2,South Bank": [
            "2024-03-01 10:00:00,in,100,CNY,400,6222000011110001,=1+1",
            "2024-03-02 10:00:00,out,200,CNY,200,6222000044440004,on",
            "2024-03-03 10:00:00,out,100,CNY,100,,ATM cash withdrawal",
        ],
        "6222000033330003,Max Mule,ID-2,South Bank": ["2024-01-05 10:00:00,in,5,CNY,5,6222000044440004,old"],
        "6222000055550005,Max Mule,ID-5,East Bank": [
            "2024-03-09 10:00:00,in,50,CNY,50,6222000044440004,next"
        ],
    }
    folder, case = tmp_path_factory.mktemp("statements"), new_case(timezone="UTC")
    for holder, rows in statements.items():
        (folder / f"{holder[12:16]}.csv").write_text(STATEMENT + "".join(f"{holder},{row}\n" for row in rows))
    case.load(folder)
    return case
