"""Analyses a first load's transfers while Neo4j is still taking them in."""

from dataclasses import replace

import polars as pl

from upline.jobs.pieces import View
from upline.ledger.arrays import Accounts, Ledger
from upline.loaders.matching.changes import Side
from upline.ml.inputs import Arrays, CaseGraph, Labels
from upline.ml.registry import model_named
from upline.ml.scoring import score_accounts
from upline.settings import CaseSettings


class HeadStart:
    def __init__(self, whole: Side, settings: CaseSettings) -> None:
        accounts = Accounts(whole.accounts["id"], whole.accounts["kind"])
        ledger = Ledger.from_frame(whole.transfers, settings.timezone or "UTC", accounts)
        self._ledger, self._settings = replace(ledger, rates=settings.rates), settings
        self._kept = dict[str, Arrays]()
        self._case = CaseGraph(accounts, lambda: self._ledger, dict, self._kept)

    def learn(self, known: pl.DataFrame | None, model: str, seed: int) -> None:
        if (learner := model_named(model)).needs_only_transfers:
            given = pl.DataFrame(schema={"account": str, "role": str}) if known is None else known
            score_accounts(learner, self._case, Labels.from_frame(given, self._case.accounts), seed)

    def hand_to(self, view: View) -> None:
        """Unless someone has changed the evidence since. Scores are reused only for the very same labels."""
        is_ours = view.state.loads_begun == 1 and view.state.settings == self._settings
        if is_ours and view.case.accounts.ids.equals(self._case.accounts.ids):
            view.case.once("ledger", lambda: self._ledger)
            view.case.remember_all(self._case)
            for name, arrays in self._kept.items():
                view.case.shelf[name] = arrays
