"""The main job: transfers in, roles out."""

import logging
from concurrent.futures import ThreadPoolExecutor
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from upline.api.analysis import Analysis
from upline.api.base import StrPath
from upline.api.evidence import Evidence
from upline.errors import InputError

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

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
        from upline.ml.registry import place_of

        slow_imports = place_of(model), "upline.jobs.analyse", "graphdatascience"
        known = None if labels is None else read_labels(labels)

        def before_writing(accounts: "pl.DataFrame") -> None:
            if known is not None:
                refuse_strangers(self._workspace, known, accounts)
            # From here the load mostly waits for Neo4j. A failed import is met again by `analyse`.
            for name in slow_imports:
                beside.submit(resolve_name, name)

        with ThreadPoolExecutor(1) as beside:
            report = self.load(*files, check=before_writing)
        if report.refused:
            raise InputError(
                f"{len(report.refused):,} of the files were refused; the others are loaded. Settle that with "
                "`upline load`, or go on without them with `upline label` and `upline analyse`."
            )
        log.info("Loaded %s transfers.", f"{report.transfers:,}")
        if known is not None:
            label(self._workspace, known, self.author)
        return self.analyse(model, seed=seed)
