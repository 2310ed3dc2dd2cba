"""The public Python API. Tables come back as pandas frames."""

from upline.api.analysis import Analysis
from upline.api.evidence import Evidence
from upline.api.exports import Exporting
from upline.api.labels import Labelling
from upline.api.main_job import MainJob
from upline.api.notes import Noting
from upline.api.papers import Papers
from upline.api.query import Querying
from upline.api.queue import Queueing
from upline.api.report import Reporting


class Case(
    MainJob,
    Reporting,
    Evidence,
    Labelling,
    Analysis,
    Exporting,
    Querying,
    Queueing,
    Noting,
    Papers,
):
    """An investigation: a folder with its evidence and its own Neo4j database.

    with Case.create("case") as case:
        case.load("transfers.csv")
        case.label("labels.csv")
        case.analyse()
        print(case.suspects())
    """
