"""What people know of roles."""

import pandas as pd

from upline.api.base import CaseBase, StrPath
from upline.jobs.settled import reading


class Labelling(CaseBase):
    def label(
        self, labels: StrPath | pd.DataFrame, *, replace: bool = False, reason: str | None = None
    ) -> pd.DataFrame:
        """Record known roles from a file or frame with columns account, role and, optionally, fold.

        They retire those accounts' earlier labels, or with `replace` all earlier labels. Returns, for
        each role, how many `accounts` have it and how many labels are `waiting` for an absent account.
        """
        from upline.jobs.label import label
        from upline.loaders.labels import read_labels

        return label(self._workspace, read_labels(labels), self.author, reason, replace).to_pandas()

    def labels(self, account: str | None = None) -> pd.DataFrame:
        """Every label ever given, newest first. Those in force have no `retired` time."""
        from upline.graph.labels import history

        rows = reading(self._workspace, lambda graph, _: history(graph, account))
        return pd.DataFrame(rows, columns=["account", "role", "author", "at", "reason", "retired"])
