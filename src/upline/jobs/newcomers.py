"""Scores the accounts loaded since a network was trained, without training it again."""

from concurrent.futures import ThreadPoolExecutor

from upline.errors import CaseError
from upline.graph import leases, newcomers, runs, vectors
from upline.graph.database import Graph, Row, Transaction
from upline.graph.shelf import pack, unpack
from upline.jobs.analyse import role_properties
from upline.jobs.pieces import View
from upline.jobs.settled import settled
from upline.jobs.walks import origin_of
from upline.jobs.workspace import Workspace
from upline.ledger.arrays import Accounts
from upline.ml.cnn.newcomers import Newcomers
from upline.ml.inputs import Arrays
from upline.ml.model import Prediction
from upline.ml.registry import model_named
from upline.progress import stage

COLUMNS = "account", "predicted_role", "likeliest_role", "role_score"


def keep_network(graph: Graph, run: str, learned: Arrays) -> None:
    newcomers.keep_network(graph, run, pack(learned))


def score_new(workspace: Workspace) -> list[Row]:
    """Adds the new accounts to the current run, and returns a row for each."""
    with leases.hold(workspace.graph, "analysis") as graph:
        view, run = View(graph, settled(workspace)), runs.required_run(graph)
        if (packed := newcomers.kept_network(graph, run["id"])) is None:
            raise CaseError(
                f"The current run is by the model {run['model']}, which keeps no network to score with. "
                "Run `upline analyse` again, or with --model trhd-cnn or mhd-cnn to use this command."
            )
        return _score(view, run, unpack(packed))


def _score(view: View, run: Row, learned: Arrays) -> list[Row]:
    found, prediction = _predict(view, run, learned)
    everyone = view.case.accounts
    new = Accounts(everyone.ids.gather(found.accounts), everyone.kinds.gather(found.accounts))
    ids, properties = new.ids.to_list(), role_properties(prediction, new)

    origin = origin_of(run["revision"], run["seed"])
    is_as_trained = vectors.origin(view.graph) == origin

    def write(tx: Transaction) -> None:
        # Vectors learned anew since the run are whole already, and in another space.
        if is_as_trained:
            vectors.write(tx, view.state, origin, ids, found.vectors)
        newcomers.add_to_run(tx, view.state, ids, properties)

    if ids:
        view.graph.at_once(write)
    rows = zip(ids, *(properties[name] for name in COLUMNS[1:]), strict=True)
    return [dict(zip(COLUMNS, row, strict=True)) for row in rows]


def _predict(view: View, run: Row, learned: Arrays) -> tuple[Newcomers, Prediction]:
    # Importing torch takes as long as all the rest, so they go on side by side.
    with stage("Scoring the new accounts"), ThreadPoolExecutor(1) as beside:
        placing = beside.submit(lambda: Newcomers.since(learned, view.case.ledger, run["seed"]))
        from upline.ml.cnn.models import Convolutional

        kind = model_named(run["model"])
        assert issubclass(kind, Convolutional)
        model, found = kind.restored(learned, run["seed"]), placing.result()
        return found, model.score(found.matrices)
