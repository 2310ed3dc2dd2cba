"""Analysts' notes, and the log of who did what."""

import pandas as pd

from upline.api.base import CaseBase
from upline.errors import InputError
from upline.graph import log, notes, schema
from upline.jobs.settled import reading

LONGEST_NOTE = 20_000


class Noting(CaseBase):
    def note(self, account: str, text: str, *, replaces: str | None = None) -> str:
        """Write a note on an account, perhaps in place of an earlier one. Returns its id."""
        if not 0 < len(text := text.strip()) <= LONGEST_NOTE:
            raise InputError(f"A note has from 1 to {LONGEST_NOTE:,} characters.")
        return self._workspace.graph.at_once(lambda tx: notes.add(tx, account, text, self.author, replaces))

    def notes(self, account: str | None = None) -> pd.DataFrame:
        """Every note ever written, newest first. Those in force have no `superseded` time."""
        rows = reading(self._workspace, lambda graph, _: notes.history(graph, account))
        return pd.DataFrame(rows, columns=list(notes.COLUMNS))

    def log(self) -> pd.DataFrame:
        """Loads, rulings, labels, notes, runs and exports, newest first, each with its time and author."""
        rows = reading(self._workspace, lambda graph, _: log.entries(graph))
        table = pd.DataFrame(rows, columns=list(log.COLUMNS))
        return table.assign(at=pd.to_datetime(table["at"], utc=True))

    def note_export(self, what: str) -> None:
        """Put in the log that something was taken out of the case."""
        graph = self._workspace.graph
        # An empty case gives nothing away, and has to stay empty for the offline importer.
        if not schema.holds_nothing(graph):
            graph.at_once(lambda tx: log.record(tx, self.author, "export", what))
