import pandas as pd
import pytest

from tests.loaders.desk import write
from upline.errors import InputError
from upline.loaders.labels import read_labels

CLEAN = "account,role,fold\n007,agent,0\n0xab,gambler,1\n0xab,agent,1\n"
LABELS = [("007", "agent", 0), ("0xab", "gambler", 1), ("0xab", "agent", 1)]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        "Known roles\r\n\r\n Account ;ROLE;Fold\r\n"
        "'007;Agent ;0.0\r\n;;\r\n0xAB;gambler;1\r\n0xab;agent;1\r\nTotal;3;",
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN + "007,agent,0\n99,,\n",
        pd.DataFrame(LABELS, columns=["账号", "角色", "fold"]),
    ],
)
def test_saved_forms_give_the_same_labels(tmp_path, saved):
    assert read_labels(*write(tmp_path, saved)).drop("row").rows() == LABELS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("account,name\n1,x\n", "needs the columns account and role"),
        ("account,role\n", "holds no labels"),
        ("account,role\n1,agent\n6.22E+18,agent\n", "row 3: account number 6.22E"),
        ("account,role\n,agent\n", "row 2: a role but no account"),
        ("account,role\n1,agent,gambler\n", "row 2: more cells"),
        ("account,role,fold\n1,agent,x\n", "isn't a whole number"),
    ],
)
def test_a_fault_is_named_with_its_file_and_row(tmp_path, text, message):
    with pytest.raises(InputError, match=f"0.csv: .*{message}"):
        read_labels(*write(tmp_path, text))
