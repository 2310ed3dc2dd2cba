"""An account's reasons as bars, each starting where the one before ended."""

from dataclasses import dataclass

import pandas as pd

from upline.reports.languages import Language
from upline.reports.wording import records

RAISES, LOWERS, NEUTRAL = "#d9534f", "#4f8fd9", "#98a2b3"


@dataclass(frozen=True)
class Step:
    reason: int | None  # None for the steps that stand for no one reason
    words: str
    points: str
    left: float  # as shares of the width
    right: float
    colour: str


def steps(reasons: pd.DataFrame, _: Language) -> list[Step]:
    """The starting score, the strongest reasons, all the others as one, and the score that they add up to."""
    start, *rows = records(reasons)
    moves = [(None, _("Starting score, before anything is known"), start["contribution"])]
    named = [row for row in rows if not row["feature"].startswith("other.")]
    moves += [(row["reason"], _.reason(row["sentence"]), row["contribution"]) for row in named]
    if rest := [row["contribution"] for row in rows if row not in named]:
        moves.append((None, _("All weaker signs together"), sum(rest)))
    ends = [0.0]
    for _reason, _words, moved in moves:
        ends.append(ends[-1] + moved)
    low, width = min(ends), max(*ends, 1) - min(ends)

    def step(reason: int | None, words: str, before: float, after: float, is_total: bool) -> Step:
        left, right = sorted((end - low) / width for end in (before, after))
        colour = NEUTRAL if is_total else RAISES if after > before else LOWERS
        points = f"{100 * (after - before):{'' if is_total else '+'}.1f}".replace("-", "−")
        return Step(reason, words, points, left, right, colour)

    bars = [
        step(reason, words, ends[i], ends[i + 1], i == 0) for i, (reason, words, _moved) in enumerate(moves)
    ]
    return [*bars, step(None, _("Score"), 0, ends[-1], True)]
