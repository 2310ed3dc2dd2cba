"""One account's reasons in plain words, and the transfers that best show each."""

from typing import Any

import numpy as np
import polars as pl

from upline.ml.features.catalogue import Feature
from upline.ml.features.scales import SCALES, UNKNOWN
from upline.ml.reasons import FAMILIES, Reasons

CITED = 4  # transfers for each reason
_HOUR, _DAY = pl.col("at").dt.hour(), pl.col("at").dt.weekday()
_ROUND = pl.col("amount") == pl.col("amount").round_sig_figs(2)
# The measures of an account's own habits that count some of its transfers, and which.
_COUNTED = {
    "round_amounts": _ROUND,
    "repeated_amounts": pl.col("amount") == pl.col("amount").shift(),
    "smallest": pl.col("amount") == pl.col("amount").min(),
    "evenings": (_HOUR >= 19) | (_HOUR < 3),
    "office_hours": _HOUR.is_between(9, 16),
    "busiest_hour": _HOUR.mode().min() == _HOUR,
    "busiest_weekday": _DAY.mode().min() == _DAY,
    "weekends": _DAY >= 6,
    "one_off_partners": pl.col("other").is_unique(),
}
_ABOUT_PASSING_ON = "passed_", "wait_", "forwarded_", "cut_"


def waterfall(reasons: Reasons, row: int) -> list[dict[str, Any]]:
    """From the starting score to the published one. `log_odds` add up to it, and so do `contribution`s."""
    own = zip(reasons.feature[row], reasons.code[row], reasons.moved[row], strict=True)
    steps = [
        _step(reasons.features[feature], int(code), int(reasons.usual[feature])) | {"log_odds": float(moved)}
        for feature, code, moved in own
        if moved
    ]
    steps += [
        {"feature": f"other.{family}", "sentence": words, "log_odds": float(moved)}
        for (family, words), moved in zip(FAMILIES.items(), reasons.rest[row], strict=True)
        if abs(moved) > 1e-9
    ]
    start, moved = float(reasons.baseline[row]), sum(step["log_odds"] for step in steps)
    before, after = _score(start), _score(start + moved)
    # Score is not linear in log-odds, so the change in score is shared out in proportion.
    worth = (after - before) / moved if abs(moved) > 1e-9 else before * (1 - before)
    first = {"feature": "baseline", "sentence": "the starting score, before any feature is looked at"}
    steps = [step | {"contribution": step["log_odds"] * worth} for step in steps]
    return [first | {"log_odds": start, "contribution": before}, *steps]


def _score(log_odds: float) -> float:
    return float(0.5 + 0.5 * np.tanh(log_odds / 2))


def _step(feature: Feature, code: int, usual: int) -> dict[str, Any]:
    scale = SCALES[feature.scale]
    if code == UNKNOWN:
        sentence = (
            f"has no transfers or labels to measure this by: {feature.sentence.replace('{value}', '...')}"
        )
    else:
        sentence = feature.sentence.replace("{value}", scale.say(code))
    value, typical = (None if one == UNKNOWN else scale.decode(one) for one in (code, usual))
    compared = "" if usual == UNKNOWN else f"; the typical account, {scale.say(usual)}"
    told = {"feature": feature.name, "sentence": sentence + compared}
    return told | {"value": value, "typical": typical, "unit": scale.name}


def showing(feature: Feature, dealings: pl.DataFrame, witnesses: list[str]) -> pl.DataFrame:
    """A few of an account's transfers: those that the feature counts, or the largest with its witnesses."""
    measure = feature.name.rpartition(".")[2]
    if feature.family == "flow" and measure.startswith(_ABOUT_PASSING_ON):
        return _quickest_passes(dealings)
    if feature.about != "both":
        dealings = dealings.filter(pl.col("out") == (feature.about == "payments"))
    if feature.family == "habits" and measure in _COUNTED:
        return dealings.filter(_COUNTED[measure]).top_k(CITED, by=["amount", "edge"]).sort("at")
    with_them = dealings.filter(pl.col("other").is_in(witnesses)).sort("amount", "edge", descending=True)
    in_turn = with_them.sort(pl.int_range(pl.len()).over("other"), maintain_order=True)
    return in_turn.head(CITED).sort("at")


def _quickest_passes(dealings: pl.DataFrame) -> pl.DataFrame:
    """Receipts, each with the payment that came straight after it."""
    payments = dealings.with_row_index().with_columns(wait=pl.col("at").diff())
    payments = payments.filter(pl.col("out") & ~pl.col("out").shift()).bottom_k(
        CITED // 2, by=["wait", "index"]
    )
    return dealings[sorted([*payments["index"], *(payments["index"] - 1)])]
