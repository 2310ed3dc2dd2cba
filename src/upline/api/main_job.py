"""The main job: transfers in, roles out."""

import logging
from typing import TYPE_CHECKING, Any

from upline.api.analysis import Analysis
from upline.api.base import StrPath
from upline.api.evidence import Evidence
from upline.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("upline")


class MainJob(Evidence, Analysis):
    def run(
        self,
        *files: "StrPath | pd.DataFrame",
        labels: "StrPath | pd.DataFrame | None" = None,
        model: str = "auto",
        seed: int = 0,
    ) -> dict[str, Any]:
        """`load`, `label` and `analyse`. Returns the run. Nothing is analysed if a file was refused."""
        from upline.jobs.label import label, refuse_strangers
        from upline.loaders.labels import read_labels
        from upline.ml.registry import model_named

        model_named(model)
        known = None if labels is None else read_labels(labels)
        check = None if known is None else lambda accounts: refuse_strangers(self._workspace, known, accounts)
        report = self.load(*files, check=check)
        if report.refused:
            raise InputError(
                f"{len(report.refused):,} of the files were refused; the others are loaded. Settle that with "
                "`upline load`, or go on without them with `upline label` and `upline analyse`."
            )
        log.info("Loaded %s transfers.", f"{report.transfers:,}")
        if known is not None:
            label(self._workspace, known, self.author)
        return self.analyse(model, seed=seed)
