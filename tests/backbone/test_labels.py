import pandas as pd
import pytest

from upline.errors import InputError


def labels(*rows):
    return pd.DataFrame(rows, columns=["account", "role"])


def known(case):
    query = "MATCH (a:Account) WHERE a.known_role IS NOT NULL RETURN a.id, a.known_role, a.known_roles"
    return {account: (main, roles) for account, main, roles in case.query(query).values}


@pytest.fixture
def case(case, transfer_list):
    case.load(transfer_list([("007", "008", 1), ("008", "009", 2)]))
    return case


def test_the_first_of_several_roles_is_the_main_one(case):
    case.label(labels(("007", "gambler"), ("008", "agent"), ("007", "agent")))
    assert known(case) == {"007": ("gambler", ["gambler", "agent"]), "008": ("agent", ["agent"])}


def test_a_new_label_retires_the_old_and_erases_nothing(case):
    case.label(labels(("007", "gambler"), ("008", "agent")))
    case.label(labels(("007", "Agent")), reason="confessed")
    assert known(case) == {"007": ("agent", ["agent"]), "008": ("agent", ["agent"])}
    history = case.labels("007")
    assert history["role"].tolist() == ["agent", "gambler"]
    assert history["retired"].notna().tolist() == [False, True]
    assert history.loc[0, ["author", "reason"]].tolist() == [case.author, "confessed"]


def test_the_same_labels_again_change_nothing(case):
    for replace in False, False, True:
        case.label(labels(("007", "gambler"), ("007", "agent")), replace=replace)
    assert len(case.labels()) == 2


def test_replace_retires_every_earlier_label(case):
    case.label(labels(("007", "gambler"), ("008", "agent")))
    case.label(labels(("009", "investor")), replace=True)
    assert known(case) == {"009": ("investor", ["investor"])}
    assert len(case.labels()) == 3


def test_a_label_waits_for_its_account(case, transfer_list, caplog):
    counts = case.label(labels(("007", "agent"), ("010", "agent")))
    assert counts.to_dict("records") == [{"role": "agent", "accounts": 1, "waiting": 1}]
    assert "'010'" in caplog.text
    case.load(transfer_list([("009", "010", 5)]))
    assert known(case).keys() == {"007", "010"}


def test_labels_that_match_no_account_are_refused(case):
    case.label(labels(("007", "agent")))
    with pytest.raises(InputError, match=r"No label matches an account.*'7'"):
        case.label(labels(("7", "gambler"), ("8", "agent")), replace=True)
    assert known(case) == {"007": ("agent", ["agent"])}
    assert len(case.labels()) == 1
