"""Learning roles, judging models, and listing suspects."""

import logging
from collections.abc import Sequence
from typing import Any

import pandas as pd

from upline.api.base import CaseBase
from upline.errors import CaseError, InputError
from upline.graph import runs, suspects
from upline.graph.database import Graph, Row
from upline.graph.state import State
from upline.jobs.settled import reading

log = logging.getLogger("upline")


class Analysis(CaseBase):
    def analyse(self, model: str = "auto", *, seed: int = 0) -> dict[str, Any]:
        """Score every account, and publish the roles at once. Returns the run."""
        from upline.jobs.analyse import analyse

        return analyse(self._workspace, model, seed, self.author)

    def evaluate(
        self, models: str | Sequence[str] = "auto", *, seed: int = 0, folds: int | None = None
    ) -> pd.DataFrame:
        """Cross-validate, on the labels' own folds unless `folds` is given. A row per model and role."""
        from upline.jobs.evaluate import evaluate

        return evaluate(
            self._workspace, [models] if isinstance(models, str) else list(models), seed, folds
        ).to_pandas()

    def current_run(self) -> dict[str, Any] | None:
        """The run whose roles are on the accounts."""
        return reading(self._workspace, lambda graph, _: runs.current_run(graph))

    def suspects(self, role: str | None = None, *, limit: int | None = None) -> pd.DataFrame:
        """Accounts with a predicted role that isn't a lawful one: rarest role first, then by score."""

        def read(graph: Graph, _: State) -> tuple[bool, list[Row]]:
            run = runs.current_run(graph)
            if run is None:
                raise CaseError("The case hasn't been analysed yet. Run `upline analyse` first.")
            return run["stale"], suspects.ranked_suspects(graph, _roles_to_list(run, role), limit)

        stale, rows = reading(self._workspace, read)
        if stale:
            log.warning("These roles are stale: transfers or labels have changed. Run `upline analyse`.")
        return pd.DataFrame(rows, columns=list(suspects.COLUMNS))


def _roles_to_list(run: Row, wanted: str | None) -> list[str]:
    roles = sorted(run["roles"], key=run["predicted"].get)
    if wanted is None:
        return [role for role in roles if role.lower() not in suspects.LAWFUL_ROLES]
    if not (named := [role for role in roles if role.lower() == wanted.lower()]):
        raise InputError(f"The current run has no role {wanted!r}. Its roles are: {', '.join(run['roles'])}.")
    return named
