"""The report as a workbook. Each sheet's name says whether it holds facts, findings or predictions."""

import io

import pandas as pd

from upline.reports.case_report.contents import Contents
from upline.reports.languages import Language
from upline.reports.spreadsheets import write_xlsx
from upline.reports.wording import WORDED, Wording


def as_workbook(contents: Contents, _: Language) -> bytes:
    wording, file = Wording(_, contents.summary["timezone"]), io.BytesIO()
    sheets = {_("About"): _about(contents, wording)}
    for kind, tables in _tables(contents, _).items():
        sheets |= {f"{kind} - {name}": _worded(table, wording) for name, table in tables.items()}
    write_xlsx(sheets, file)
    return file.getvalue()


def _tables(contents: Contents, _: Language) -> dict[str, dict[str, pd.DataFrame]]:
    facts, findings, predictions = contents.facts, contents.findings, contents.predictions
    tables = {
        _("Facts"): {
            _("Totals"): pd.DataFrame(contents.summary["totals"]),
            _("Files"): facts.files,
            _("Left out"): facts.exclusions,
            _("Doubtful matches"): facts.doubts,
            _("Turnover"): facts.turnover,
            _("Counterparties"): facts.counterparties,
            _("Largest transfers"): facts.transfers,
        },
        _("Findings"): {
            _("Roles"): findings.labels,
            _("Notes"): findings.notes,
            _("Rulings"): findings.rulings,
        },
    }
    if predictions:
        reasons = predictions.reasons[["account", "sentence", "contribution"]]
        tables[_("Predictions")] = {
            _("Suspects"): predictions.suspects,
            _("Reasons"): reasons.assign(sentence=reasons["sentence"].map(_.reason)),
            _("Upline"): predictions.uplines,
            _("Downline"): predictions.charges,
            _("Role flows"): contents.role_flows,
            _("Accuracy"): predictions.accuracy,
        }
    return tables


def _about(contents: Contents, wording: Wording) -> pd.DataFrame:
    _, run = wording.language, contents.summary["run"]
    lines = [
        (_("Case"), contents.case),
        (_("Prepared by"), f"{contents.author}, {wording.time(contents.written)}"),
        (_("Time zone"), contents.summary["timezone"] or "UTC"),
        (_("Facts"), _("What the files show.")),
        (_("Findings"), _("What people have recorded.")),
        (_("Predictions"), _("What the model infers. They are leads, not proof.")),
    ]
    if run:
        lines.append((_("Analysis"), f"{run['id']}, {run['model']}, {wording.time(run['at'])}"))
        lines += [(_("Note"), _.message(note)) for note in run["notes"]]
    if run and run["stale"]:
        lines.append(
            (
                _("Note"),
                _("The predictions are stale: transfers or findings have changed since the last analysis."),
            )
        )
    return pd.DataFrame(lines, columns=[_("Subject"), _("Detail")])


def _worded(table: pd.DataFrame, wording: Wording) -> pd.DataFrame:
    """Numbers stay numbers. Headings, roles and Upline's own remarks are put into the language."""
    table = table.copy()
    for name, values in table.items():
        if name in WORDED:
            table[name] = values.map(
                lambda value, name=name: wording.cell(name, value).text, na_action="ignore"
            )
        elif getattr(values.dtype, "tz", None):
            table[name] = values.dt.tz_convert(wording.timezone or "UTC")
    return table.rename(columns=wording.heading)
