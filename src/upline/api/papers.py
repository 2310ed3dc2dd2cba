"""Walk vectors, scoring without retraining, and the papers' experiments."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from upline.api.base import CaseBase, StrPath
from upline.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


class Papers(CaseBase):
    def similar(self, account: str, *, limit: int = 20) -> "pd.DataFrame":
        """Accounts that sit most like this one in the flow of money. A first call learns the vectors."""
        import pandas as pd

        from upline.graph.vectors import COLUMNS
        from upline.jobs.similar import similar

        _require_positive(limit=limit)
        return pd.DataFrame(similar(self._workspace, account, limit), columns=list(COLUMNS))

    def score_new(self) -> "pd.DataFrame":
        """Give roles to the accounts loaded since the current mhd-cnn or trhd-cnn run, without training."""
        import pandas as pd

        from upline.jobs.newcomers import COLUMNS, score_new

        return pd.DataFrame(score_new(self._workspace), columns=list(COLUMNS))

    def experiment(
        self,
        name: str,
        *,
        repeats: int | None = None,
        splits: int | None = None,
        seed: int = 0,
        output: StrPath | None = None,
    ) -> "dict[str, pd.DataFrame]":
        """Tables by name, `scores` first. With `output`, they are also written there, with plots."""
        from upline.jobs.experiments import run_experiment
        from upline.reports.experiments import as_frames, write_experiment

        _require_positive(repeats=repeats, splits=splits)
        if output is not None:  # so that a bad path fails before the work, not after
            Path(output).mkdir(parents=True, exist_ok=True)
        tables = as_frames(run_experiment(self._workspace, name, repeats, splits, seed))
        if output is not None:
            write_experiment(tables, Path(output), name)
        return tables

    def experiment_cost(
        self, name: str, *, repeats: int | None = None, splits: int | None = None, seed: int = 0
    ) -> dict[str, Any]:
        """How many `trials` it takes, how many are `done`, and roughly the `minutes` that the rest need."""
        from upline.jobs.experiments import experiment_cost

        _require_positive(repeats=repeats, splits=splits)
        return experiment_cost(self._workspace, name, repeats, splits, seed)


def _require_positive(**counts: int | None) -> None:
    for name, count in counts.items():
        if count is not None and count < 1:
            raise InputError(f"`{name}` must be at least 1, not {count}.")
