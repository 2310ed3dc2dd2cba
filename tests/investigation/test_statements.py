from datetime import date

import pytest

from upline.errors import InputError

VICTIM, MULE, SPARE, UNSEEN, NAMESAKE = (f"62220000{n}{n}{n}{n}000{n}" for n in range(1, 6))


def found(case, text):
    return case.query("find", {"text": text})[["account", "matched"]].fillna("").to_numpy().tolist()


def test_find_takes_numbers_names_and_ids_as_people_type_them(stated):
    assert found(stated, "6222 0000 1111 0001") == [[VICTIM, "number"]]
    assert found(stated, "vera  VICTIM") == [[VICTIM, "name"]]
    assert found(stated, "id-2") == [[MULE, "ID"], [SPARE, "ID"]]
    assert found(stated, "vera") == [[VICTIM, "part of name"]]
    assert found(stated, "40004") == [[UNSEEN, "part of number"]]


@pytest.mark.parametrize("between", ["\r\n", ", ", "\t", " ", "、"])
def test_find_takes_a_pasted_list_and_names_what_is_missing(stated, between):
    pasted = between.join([MULE, "999999999", VICTIM, MULE]) + between
    assert found(stated, pasted) == [[MULE, "number"], ["", "not found"], [VICTIM, "number"]]


def test_a_namesake_with_another_id_is_another_holder(stated):
    accounts = stated.query("holder", {"account": MULE})
    assert accounts[["account", "matched"]].to_numpy().tolist() == [
        [MULE, "this account"],
        [SPARE, "same ID"],
    ]


def test_a_mistyped_number_suggests_the_right_one(stated):
    with pytest.raises(InputError, match=rf"Did you mean {VICTIM} \(Vera Victim\)"):
        stated.trace("6222000011110091")


def test_a_trace_uses_balances_and_says_where_it_ends(stated):
    trail = stated.trace(VICTIM).set_index("ends")
    assert trail["holds"].groupby("ends").sum().to_dict() == {
        "no statement": 80,
        "still held": 25,
        "cash": 25,
    }
    assert NAMESAKE not in set(trail["account"])


def test_requests_for_traced_money(stated):
    asked = stated.requests(VICTIM)[["account", "amount", "since", "reason"]]
    assert asked.to_numpy().tolist() == [
        [UNSEEN, 50, date(2024, 3, 2), "no statement"],
        [SPARE, 30, date(2024, 3, 4), "outside statement"],
    ]
    assert stated.requests(VICTIM)["bank"][1] == "South Bank"


def test_either_statements_row_names_a_transfer(stated):
    from_payer, from_payee = (stated.trace(transfers=place) for place in ("0001.csv:2", "0002.csv:2"))
    assert from_payer["holds"].sum() == 100
    assert from_payer.equals(from_payee)


def test_requests_for_suspects_money(stated, tmp_path):
    (tmp_path / "labels.csv").write_text(f"account,role\n{MULE},mule\n")
    stated.label(tmp_path / "labels.csv")
    assert stated.requests()[["account", "amount"]].to_numpy().tolist() == [[UNSEEN, 200]]
