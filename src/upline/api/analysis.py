"""Learning roles, judging models, listing suspects, and explaining a score."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from upline.api.base import CaseBase, StrPath
from upline.errors import InputError
from upline.graph import runs, suspects
from upline.graph.database import Graph, Row
from upline.graph.state import State
from upline.jobs.settled import reading

if TYPE_CHECKING:
    from upline.jobs.explain import Explanation

log = logging.getLogger("upline")


class Analysis(CaseBase):
    def analyse(self, model: str = "auto", *, seed: int = 0) -> dict[str, Any]:
        """Score every account, and publish the roles at once. Returns the run, with how far to trust it."""
        from upline.jobs.analyse import analyse

        return analyse(self._workspace, model, seed, self.author)

    def save_model(self, path: StrPath, *, seed: int = 0) -> None:
        """Learn from this case's labels, and write a model that `analyse_with` can use on another case."""
        from upline.jobs.save_model import save_model

        save_model(self._workspace, Path(path), seed)

    def analyse_with(self, model_file: StrPath) -> dict[str, Any]:
        """Like `analyse`, with a saved model in place of this case's labels."""
        from upline.jobs.analyse import analyse_with_saved

        return analyse_with_saved(self._workspace, Path(model_file), self.author)

    def evaluate(
        self,
        models: str | Sequence[str] = "auto",
        *,
        seed: int = 0,
        folds: int | None = None,
        labels_per_role: int | None = None,
    ) -> pd.DataFrame:
        """Cross-validate, on the labels' own folds unless `folds` is given. A row per model and role.

        With `labels_per_role`, learn from that many and test on the rest, as the mean of 20 draws.
        """
        from upline.jobs.evaluate import evaluate

        names = [models] if isinstance(models, str) else list(models)
        return evaluate(self._workspace, names, seed, folds, labels_per_role).to_pandas()

    def current_run(self) -> dict[str, Any] | None:
        """The run whose roles are on the accounts."""
        return reading(self._workspace, lambda graph, _: runs.current_run(graph))

    def suspects(self, role: str | None = None, *, limit: int | None = None) -> pd.DataFrame:
        """Accounts with a predicted role that isn't a lawful one: rarest role first, then by score."""

        def read(graph: Graph, _: State) -> tuple[Row, list[Row]]:
            run = runs.required_run(graph)
            return run, suspects.ranked_suspects(graph, _roles_to_list(run, role), limit)

        run, rows = reading(self._workspace, read)
        _warn_about(run)
        return pd.DataFrame(rows, columns=list(suspects.COLUMNS))

    def to_check(self, *, limit: int | None = 20) -> pd.DataFrame:
        """The unlabelled accounts whose labels would teach the most, then the labels that look wrong.

        `reason` is "would teach" or "looks wrong", and there are up to `limit` of each.
        """
        from upline.jobs.to_check import COLUMNS, to_check

        run, rows = reading(
            self._workspace, lambda graph, _: (runs.required_run(graph), to_check(graph, limit))
        )
        _warn_about(run)
        return pd.DataFrame(rows, columns=list(COLUMNS))

    def explain(self, account: str) -> "Explanation":
        """What made up the account's score, with the counterparties and transfers behind each reason."""
        from upline.jobs.explain import explain

        explanation = reading(self._workspace, lambda graph, state: explain(graph, state, str(account)))
        _warn_about(explanation.run)
        return explanation


def _warn_about(run: Row) -> None:
    if run["stale"]:
        log.warning("These roles are stale: transfers or labels have changed. Run `upline analyse`.")
    if run.get("basis") in ("simulations", "saved model"):
        log.info(run["notes"][0])


def _roles_to_list(run: Row, wanted: str | None) -> list[str]:
    roles = sorted(run["roles"], key=run["predicted"].get)
    if wanted is None:
        return [role for role in roles if role.lower() not in suspects.LAWFUL_ROLES]
    if not (named := [role for role in roles if role.lower() == wanted.lower()]):
        raise InputError(f"The current run has no role {wanted!r}. Its roles are: {', '.join(run['roles'])}.")
    return named
