"""The main job: transfers in, roles out."""

from typing import TYPE_CHECKING, Any

from upline.api.base import CaseBase, StrPath

if TYPE_CHECKING:
    import pandas as pd


class MainJob(CaseBase):
    def run(
        self,
        *files: "StrPath | pd.DataFrame",
        labels: "StrPath | pd.DataFrame | None" = None,
        model: str = "auto",
        seed: int = 0,
    ) -> dict[str, Any]:
        """`load`, `label` and `analyse`. Returns the run. Nothing is analysed if a file was refused."""
        from upline.jobs import main_job
        from upline.loaders.labels import read_labels

        known = None if labels is None else read_labels(labels)
        return main_job.MainJob(self._workspace, known, model, seed).run(files, self.author)
