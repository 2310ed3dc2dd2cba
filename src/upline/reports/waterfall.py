"""An account's reasons as bars, each starting where the one before ended."""

from dataclasses import dataclass
from itertools import accumulate

import pandas as pd

from upline.reports.languages import Language
from upline.reports.wording import records

RAISES, LOWERS, NEUTRAL = "#d9534f", "#4f8fd9", "#98a2b3"


@dataclass(frozen=True)
class Step:
    reason: int | None  # None for the steps that stand for no one reason
    words: str
    typical: str
    points: str
    left: float  # as shares of the width
    right: float
    colour: str


def steps(reasons: pd.DataFrame, _: Language) -> list[Step]:
    """The starting score, the strongest reasons, all the others as one, and the score that they add up to."""
    start, *rows = records(reasons)
    named = [row for row in rows if not row["feature"].startswith("other.")]
    told: list[tuple[int | None, str, str]] = [(None, _("Starting score, before anything is known"), "")]
    told += [(row["reason"], *_in_two(row["sentence"], _)) for row in named]
    moves = [row["contribution"] for row in (start, *named)]
    if rest := [row["contribution"] for row in rows if row not in named]:
        told.append((None, _("All weaker signs together"), ""))
        moves.append(sum(rest))
    ends = [0.0, *accumulate(moves)]
    low, width = min(ends), max(*ends, 1) - min(ends)

    def bar(before: float, after: float, is_total: bool) -> tuple[str, float, float, str]:
        left, right = sorted((end - low) / width for end in (before, after))
        points = f"{100 * (after - before):{'' if is_total else '+'}.1f}".replace("-", "−")
        if points == "100.0":  # rounding mustn't make a likelihood look like a certainty
            points = ">99.9"
        return points, left, right, NEUTRAL if is_total else RAISES if after > before else LOWERS

    bars = [
        Step(reason, words, typical, *bar(ends[i], ends[i + 1], i == 0))
        for i, (reason, words, typical) in enumerate(told)
    ]
    return [*bars, Step(None, _("Score"), "", *bar(0, ends[-1], True))]


def _in_two(sentence: str, _: Language) -> tuple[str, str]:
    about, _comma, typical = sentence.partition("; the typical account, ")
    return _.reason(about), typical and _.reason(f"typical: {typical}")
