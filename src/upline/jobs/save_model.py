"""Learns a model from one case's labels, for use on another."""

from pathlib import Path

from upline.errors import CaseError, InputError
from upline.graph.database import Graph
from upline.graph.state import State
from upline.jobs.pieces import View
from upline.jobs.settled import reading
from upline.jobs.workspace import Workspace
from upline.ml.auto.model import Portable


def save_model(workspace: Workspace, path: Path, seed: int) -> None:
    def learn(graph: Graph, state: State) -> bytes:
        view = View(graph, state)
        if not len(view.labels):
            raise CaseError("The case has no labels to learn a model from. Add some with `upline label`.")
        return Portable(seed).fit(view.case, view.labels).recogniser.to_bytes()

    if path.exists():
        raise InputError(f"{path} exists already. Name a new file, or remove that one.")
    content = reading(workspace, learn)
    with path.open("xb") as file:
        file.write(content)
