"""Writes an experiment's tables, and draws them."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from upline.reports.spreadsheets import save_table

STYLE: dict[Any, Any] = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "svg.fonttype": "none",  # the viewer's fonts then show role names in any script
    "text.parse_math": False,
}


def as_frames(tables: dict[str, list[dict[str, Any]]]) -> dict[str, pd.DataFrame]:
    return {name: pd.DataFrame(rows) for name, rows in tables.items()}


def write_experiment(tables: dict[str, pd.DataFrame], folder: Path, experiment: str) -> None:
    """As EXPERIMENT-NAME.csv and .svg."""
    # A shorter run has no t-test, and a longer one's must not pass for it.
    (folder / f"{experiment}-t-test.csv").unlink(missing_ok=True)
    for name, table in tables.items():
        save_table(table, folder / f"{experiment}-{name}.csv")
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        for name, (table_name, draw) in _plots("eighths" in tables["scores"]).items():
            if table_name in tables:
                figure = Figure((7, 4.2), layout="constrained")
                draw(figure, tables[table_name])
                figure.savefig(folder / f"{experiment}-{name}.svg", metadata={"Date": None})


def _plots(over_time: bool) -> dict[str, tuple[str, Callable[[Figure, pd.DataFrame], None]]]:
    """For each plot, the table that it shows and how."""
    if over_time:
        return {"scores": ("scores", _over_time)}
    curves = {"roc": ("roc", _roc), "losses": ("losses", _losses)}
    return {"scores": ("scores", _bars), "confusion": ("roles", _confusion), **curves}


def _bars(figure: Figure, scores: pd.DataFrame) -> None:
    axes, place = figure.subplots(), np.arange(len(scores))
    for shift, column, label in (-0.2, "macro_f1", "macro-F1"), (0.2, "micro_f1", "micro-F1"):
        axes.bar_label(axes.barh(place + shift, scores[column], 0.38, label=label), fmt="%.3f", padding=3)
    axes.set_yticks(place, scores["method"])
    axes.set(xlim=(0, 1.1), xticks=np.linspace(0, 1, 6), ylim=(len(scores) - 0.5, -0.5))
    figure.legend(loc="outside upper center", ncols=2)


def _over_time(figure: Figure, scores: pd.DataFrame) -> None:
    axes = figure.subplots()
    for method, rows in scores.groupby("method", sort=False):
        axes.plot(rows["eighths"], rows["macro_f1"], marker="o", label=method)
    axes.set(xlabel="Eighths of the case's time covered", ylabel="Macro-F1", ylim=(0, 1))
    axes.legend()


def _roc(figure: Figure, points: pd.DataFrame) -> None:
    axes = figure.subplots()
    for method, rows in points.groupby("method", sort=False):
        false, true = rows["false_positive_rate"], rows["true_positive_rate"]
        axes.plot(false, true, label=f"{method} (AUC {np.trapezoid(true, false):.3f})")
    axes.plot([0, 1], [0, 1], ":", color="grey")
    axes.set(
        xlabel="False positive rate", ylabel="True positive rate", title="Other roles against the commonest"
    )
    axes.legend(loc="lower right")


def _losses(figure: Figure, losses: pd.DataFrame) -> None:
    axes = figure.subplots()
    for method, rows in losses[losses["split"] == 1].groupby("method", sort=False):
        (line,) = axes.plot(rows["epoch"], rows["training_loss"], label=f"{method}, training")
        axes.plot(
            rows["epoch"], rows["held_out_loss"], "--", color=line.get_color(), label=f"{method}, held out"
        )
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Epoch", ylabel="Weighted cross-entropy", ylim=(0, None), title="First split")
    axes.legend()


def _confusion(figure: Figure, roles: pd.DataFrame) -> None:
    methods, names = roles.groupby("method", sort=False), roles["role"].unique().tolist()
    lines, side = (len(methods) + 1) // 2, 2.2 + 0.55 * len(names)
    figure.set_size_inches(2 * side, lines * side)
    for number, (method, rows) in enumerate(methods, 1):
        axes, counts = (
            figure.add_subplot(lines, 2, number),
            rows[[f"predicted_{n}" for n in names]].to_numpy(),
        )
        shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
        axes.pcolormesh(*[np.arange(len(names) + 1) - 0.5] * 2, shares, cmap="Blues", vmin=0, vmax=1)
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if shares[row, column] > 0.55 else "black"
            axes.text(column, row, f"{count:,}", ha="center", va="center", color=colour)
        axes.set_xticks(range(len(names)), names, rotation=30, ha="right")
        axes.set_yticks(range(len(names)), names)
        axes.set(title=str(method), xlabel="Predicted", ylabel="Labelled", ylim=(len(names) - 0.5, -0.5))
