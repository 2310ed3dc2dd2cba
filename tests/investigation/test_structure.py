from decimal import Decimal

import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

from upline.errors import CaseError
from upline.simulation import Scenario, simulate
from upline.tracing.downlines import Suspect, downlines


def test_charge_figures_are_exact_and_follow_new_labels(new_case, plant):
    case = plant(new_case())
    columns = ["below", "counted", "levels_below", "taken_in", "paid_back", "kept", "inferred"]
    figures = case.charges().set_index("account")[columns]
    assert figures.loc["AG1"].tolist() == [3, "accounts", 1, Decimal("600.3"), 100, Decimal("500.3"), True]
    assert figures.loc["BOSS"].tolist() == [5, "accounts", 3, 400, 20, 380, True]
    assert case.rings()[["ring", "accounts", "levels", "head"]].to_numpy().tolist() == [[1, 6, 4, "BOSS"]]
    case.label(pd.DataFrame({"account": ["G1"], "role": ["uninvolved"]}))
    assert case.charges("G1").empty
    assert case.charges("AG1")["taken_in"][0] <= 500
    assert case.query("upline", {"account": "G1"}).empty


def test_accounts_of_one_holder_count_as_one_person():
    suspects = {
        "top": Suspect("top", "ID 1", True),
        "top's spare": Suspect("top", "ID 1", True),
        "card": Suspect("card", "ID 2", True),
        "spare": Suspect("card", "ID 2", True),
    }
    paid = [("card", "top", "EUR", 5), ("spare", "top's spare", "EUR", 7), ("top's spare", "top", "EUR", 100)]
    top = downlines(suspects, {"card": "top"}, [*paid, ("top", "spare", "USD", 2)])["top"]
    assert (len(top.holders), top.unidentified, top.taken_in, top.paid_back) == (
        1,
        0,
        {"EUR": 12},
        {"USD": 2},
    )


def test_the_structure_of_simulated_rings(case, tmp_path):
    truth = simulate(Scenario("mixed", 11, 200, 6000, days=90, rings=2))
    case.load(truth.write(tmp_path, statements=True))
    with pytest.raises(CaseError, match="no suspects yet"):
        case.structure()
    case.label(tmp_path / "truth/roles.csv")
    holder = dict(truth.tree.select("account", "holder").rows())
    both = pl.from_pandas(case.structure()).join(truth.tree, on="account", suffix="_true")
    linked = both.drop_nulls("upline").select(pl.col("upline", "upline_true").replace(holder))
    assert len(linked) > 0.7 * len(both)
    assert linked["upline"].eq_missing(linked["upline_true"]).mean() > 0.85
    placed = both.drop_nulls("ring")
    assert adjusted_rand_score(placed["ring"], placed["ring_true"]) > 0.9
    assert set(case.charges()["counted"].dropna()) == {"people"}
