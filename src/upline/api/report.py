"""The case report."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from upline.api.analysis import Analysis
from upline.api.base import StrPath
from upline.api.evidence import Evidence
from upline.api.exports import Exporting
from upline.api.labels import Labelling
from upline.api.views import Viewing
from upline.errors import CaseError, InputError
from upline.jobs.settled import reading
from upline.progress import stage
from upline.reports.case_report.contents import Contents, Facts, Findings, Predictions
from upline.reports.languages import Language
from upline.reports.palette import is_lawful
from upline.reports.saving import saved_as
from upline.reports.wording import records, with_times

if TYPE_CHECKING:
    from upline.graph.database import Row

KINDS = "html", "xlsx"
COUNTERPARTIES, EXCLUSIONS, CHARTS = 6, 50_000, 3
_MATCH = ["source", "target", "amount", "currency", "file", "row", "other_file", "other_row"]


class Reporting(Evidence, Labelling, Analysis, Exporting, Viewing):
    def report(
        self,
        accounts: Sequence[str] = (),
        *,
        output: StrPath | None = None,
        language: str = "en",
        top: int = 20,
    ) -> list[Path]:
        """Write the report as an HTML file and a workbook, with dossiers on `accounts` or the `top` suspects.

        `output` is a folder, or a name that ends in .html or .xlsx, beside which the other file goes.
        """
        spoken, paths = Language(language), _paths(Path(output or f"{self.path.name}-report.html"))
        contents = self._contents(accounts, top)
        for path, content in [(path, _written(contents, kind, spoken)) for kind, path in paths.items()]:
            with saved_as(path) as scratch:
                scratch.write_bytes(content)
        self.note_export(", ".join(path.name for path in paths.values()))
        return list(paths.values())

    def report_file(
        self, kind: str, accounts: Sequence[str] = (), *, language: str = "en", top: int = 20
    ) -> bytes:
        """One of those two files, "html" or "xlsx", as bytes."""
        if kind not in KINDS:
            raise InputError(f"A report is html or xlsx, not {kind!r}.")
        content = _written(self._contents(accounts, top), kind, Language(language))
        self.note_export(f"{self.path.name}-report.{kind}")
        return content

    def _contents(self, accounts: Sequence[str], top: int) -> Contents:
        # One reading around them all, so that every figure comes from the same revision and run.
        named = [accounts] if isinstance(accounts, str) else accounts
        with stage("Gathering the report"):
            return reading(self._workspace, lambda _graph, _state: self._gather(named, top))

    def _gather(self, accounts: Sequence[str], top: int) -> Contents:
        summary = self.summary()
        if not summary["transfers"]:
            raise CaseError("The case holds no transfers yet. Add some with `upline load`.")
        findings, suspects = self._findings(), self.suspects() if summary["run"] else None
        ids = [self.account(account)["account"] for account in accounts] or _leads(suspects, findings.labels)[
            :top
        ]
        dossiers = records(self.profiles(list(dict.fromkeys(ids))))
        ids = [profile["account"] for profile in dossiers]
        return Contents(
            self.path.name,
            self.author,
            datetime.now(UTC),
            summary,
            dossiers,
            [self.ring_chart(currency=total["currency"], each=4) for total in summary["totals"][:CHARTS]],
            self.role_flows(),
            self._facts(ids),
            findings,
            None if suspects is None else self._predictions(ids, suspects, summary["run"]),
        )

    def _facts(self, ids: list[str]) -> Facts:
        files = self.files()
        left_out = [self.file_rows(None, group, limit=EXCLUSIONS) for group in ("rejected", "excluded")]
        exclusions = pd.concat(left_out).rename(columns={"reason": "why"})
        return Facts(
            with_times(files, "loaded"),
            exclusions[["file", "row", "group", "why", "amount", "currency"]],
            self.matches()[[*_MATCH, "counted_once", "why"]],
            self.turnover(ids),
            self.largest_counterparties(ids, COUNTERPARTIES),
            self.largest_transfers(ids),
        )

    def _findings(self) -> Findings:
        labels, notes, matches = self.labels(), self.notes(), self.matches(ruled=True)
        labels = with_times(labels[labels["retired"].isna()], "at").rename(columns={"role": "known_role"})
        return Findings(
            labels.drop(columns="retired"),
            notes.loc[notes["superseded"].isna(), ["account", "text", "author", "at"]],
            with_times(
                matches.loc[matches["ruling"].notna(), [*_MATCH, "ruling", "author", "at", "reason"]], "at"
            ),
        )

    def _predictions(self, ids: list[str], suspects: pd.DataFrame, run: "Row") -> Predictions:
        reasons = [pd.DataFrame(columns=["account", "reason", "feature", "sentence", "contribution"])]
        for account in ids:
            with suppress(CaseError):  # this model gives no reasons, or didn't score the account
                reasons.append(self.explain(account).reasons.assign(account=account))
        accuracy = pd.DataFrame(run["trust"]).assign(
            predicted=lambda table: table["role"].map(run["predicted"])
        )
        structure, charges = self.structure(), self.charges()
        # A person's figures go with each of their accounts.
        charges = charges.drop(columns="account").explode("accounts").rename(columns={"accounts": "account"})
        return Predictions(
            suspects,
            accuracy[["role", "labelled", "predicted", "precision", "recall"]],
            pd.concat(reasons),
            structure.loc[
                structure["account"].isin(ids), ["account", "ring", "level", "upline", "confidence"]
            ],
            charges.loc[
                charges["account"].isin(ids) & (charges["below"] > 0),
                ["account", "below", "counted", "levels_below", "taken_in", "paid_back", "kept", "currency"],
            ],
        )


def _leads(suspects: pd.DataFrame | None, labels: pd.DataFrame) -> list[str]:
    """In the order of the suspects. Whoever a person has found to be uninvolved gets no dossier unasked."""
    accused = labels.loc[~labels["known_role"].map(is_lawful).astype(bool), "account"]
    cleared = set(labels["account"]) - set(accused)
    ranked = [*([] if suspects is None else suspects["account"]), *accused]
    return [account for account in dict.fromkeys(ranked) if account not in cleared]


def _written(contents: Contents, kind: str, language: Language) -> bytes:
    from upline.reports.case_report.page import as_html
    from upline.reports.case_report.workbook import as_workbook

    return (as_html if kind == "html" else as_workbook)(contents, language)


def _paths(output: Path) -> dict[str, Path]:
    named = output.suffix.lower().removeprefix(".")
    if named not in KINDS:
        if output.is_file():
            raise InputError(f"{output} is a file. Name a folder, or a file that ends in .html or .xlsx.")
        return {kind: output / f"report.{kind}" for kind in KINDS}
    paths = {kind: output if kind == named else output.with_suffix(f".{kind}") for kind in KINDS}
    if not output.exists() and (taken := [path for path in paths.values() if path.exists()]):
        raise InputError(f"The report would replace {taken[0]}. Move that file, or choose another name.")
    return paths
