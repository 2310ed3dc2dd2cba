"""Why one account got its score: the reasons that its run stored, and the evidence that they point to."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from upline.errors import CaseError
from upline.graph import behind, runs
from upline.graph import reasons as stored
from upline.graph.database import Graph, Row
from upline.graph.lookup import account_id
from upline.graph.state import State
from upline.ml.reasons import LEAST_SCORE, SURE, THIN, Reasons
from upline.ml.sentences import showing, waterfall

DOUBTS = {
    "not an account": "it stands for cash, an intermediary or an unidentified party",
    "low score": "no role scores high enough",
    "thin history": "it has too few transfers",
    "unfamiliar": "it is unlike the accounts that the model learned this role from",
}
REASON = "reason", "feature", "sentence", "contribution", "log_odds", "value", "typical", "unit"
PARTY = (
    "reason",
    "counterparty",
    "name",
    "known_role",
    "predicted_role",
    "received",
    "paid",
    "currency",
    "transfers",
)
TRANSFER = "reason", "timestamp", "source", "target", "amount", "currency", "file", "file_number", "row"


@dataclass(frozen=True)
class Explanation:
    """`reasons.contribution` adds up to `role_score`. The other tables refer to `reasons.reason`."""

    account: str
    name: str | None
    known_role: str | None
    predicted_role: str | None
    likeliest_role: str
    role_score: float
    scores: dict[str, float]
    doubt: str | None  # why no role is named: a key of DOUBTS
    run: Row
    reasons: pd.DataFrame
    counterparties: pd.DataFrame
    transfers: pd.DataFrame

    @property
    def verdict(self) -> str:
        scored = f"{self.likeliest_role}, with a score of {self.role_score:.3f}"
        if self.doubt:
            return f"No role is named, as {DOUBTS[self.doubt]}. The likeliest is {scored}."
        return f"Predicted role: {scored}."


def explain(graph: Graph, state: State, typed: str) -> Explanation:
    run, account = runs.required_run(graph), account_id(graph, typed)
    found = runs.roles_of(graph, account)
    reasons, row, ids = _reasons(graph, run, account, found)
    steps = [{"reason": number} | step for number, step in enumerate(waterfall(reasons, row))]
    dealings = behind.dealings(graph, account, state.settings.timezone or "UTC")
    shown = {
        slot + 1: showing(
            reasons.features[feature], dealings, [ids[p] for p in witnesses if p >= 0]
        ).to_dicts()
        for slot, (feature, witnesses) in enumerate(
            zip(reasons.feature[row], reasons.witnesses[row], strict=True)
        )
        if reasons.moved[row, slot]
    }
    return Explanation(
        account,
        **{
            name: found[name]
            for name in ("name", "known_role", "predicted_role", "likeliest_role", "role_score")
        },
        scores=dict(zip(run["roles"], found["role_scores"], strict=True)),
        doubt=_doubt(found, run, len(dealings)),
        run=run,
        reasons=pd.DataFrame(steps, columns=list(REASON)),
        counterparties=pd.DataFrame(_counterparties(graph, account, shown), columns=list(PARTY)),
        transfers=pd.DataFrame(_transfers(graph, shown), columns=list(TRANSFER)),
    )


def _reasons(graph: Graph, run: Row, account: str, found: Row) -> tuple[Reasons, int, list[str]]:
    ids = stored.read_ids(graph, run["id"])
    if not ids:
        raise CaseError(
            f"The model {run['model']} gives no reasons. Run `upline analyse` with the default one."
        )
    if found["likeliest_role"] is None or account not in ids:
        raise CaseError(
            f"The current run didn't score {account}: it was loaded later, or is the only labelled account. "
            "Run `upline analyse` again, after adding a second label if there is just one."
        )
    arrays, row = stored.read_block(graph, run["id"], ids.index(account))
    return Reasons.from_arrays(arrays), row, ids


def _doubt(found: Row, run: Row, transfers: int) -> str | None:
    if found["predicted_role"] is not None:
        return None
    if found["kind"] != "account":
        return "not an account"
    if found["role_score"] < (SURE if run["basis"] == "simulations" else LEAST_SCORE):
        return "low score"
    return "thin history" if transfers <= THIN else "unfamiliar"


def _counterparties(graph: Graph, account: str, shown: dict[int, list[dict[str, Any]]]) -> list[Row]:
    cited = dict.fromkeys((reason, one["other"]) for reason, some in shown.items() for one in some)
    rows = behind.counterparties(graph, account, [other for _, other in cited])
    return [
        {"reason": reason} | row for reason, other in cited for row in rows if row["counterparty"] == other
    ]


def _transfers(graph: Graph, shown: dict[int, list[dict[str, Any]]]) -> list[Row]:
    cited = [(reason, one) for reason, some in shown.items() for one in some]
    rows = behind.transfers(graph, [one["edge"] for _, one in cited])
    return [{"reason": reason, "timestamp": one["at"]} | rows[one["edge"]] for reason, one in cited]
