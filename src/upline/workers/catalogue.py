"""The tasks by name: the arguments that each takes, and the job that it calls."""

import os
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from upline.errors import InputError
from upline.graph.database import Graph
from upline.graph.state import State
from upline.jobs.create import change_settings
from upline.jobs.settled import reading
from upline.jobs.workspace import Workspace
from upline.ml.registry import MODELS, model_named
from upline.settings import CaseSettings

PREFIX = "upline."
POSITIONAL = "*args"


def _known_model(name: str) -> str:
    if name not in MODELS:
        model_named(name)  # raises; a known one isn't imported, as the sender may lack torch
    return name


def _known_experiment(name: str) -> str:
    from upline.ml.experiments.designs import design_named

    design_named(name)
    return name


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Model = Annotated[str, AfterValidator(_known_model)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]


class NotHereError(InputError):
    """This worker can't do the job, though another may."""


class Request(BaseModel, ABC):
    model_config = ConfigDict(extra="forbid")
    author: str = Field(min_length=1, max_length=200)

    def as_sent(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    @abstractmethod
    def run(self, workspace: Workspace) -> Any:
        """Heavy modules are imported here, so that sending a job stays quick."""


class Load(Request):
    paths: Annotated[list[Path], BeforeValidator(_listed), Field(min_length=1)]
    timezone: str | None = None
    currency: str | None = None
    layout: str | None = None
    columns: dict[str, str] = {}
    values: dict[str, str] = {}
    date_order: str | None = None
    decimal_mark: str | None = None
    time_format: str | None = None
    encoding: str | None = None

    def as_sent(self) -> dict[str, Any]:
        """The worker's current folder is another."""
        layout = (
            str(Path(self.layout).absolute()) if self.layout and Path(self.layout).is_file() else self.layout
        )
        return super().as_sent() | {"paths": [str(path.absolute()) for path in self.paths], "layout": layout}

    def run(self, workspace: Workspace) -> Any:
        self._check_reach(workspace)
        from upline.jobs.load import load
        from upline.loaders.layouts import Reading

        change_settings(workspace, CaseSettings.checked(self.timezone, self.currency))
        options = Reading(**self.model_dump(exclude={"author", "paths", "timezone", "currency"}))
        report = load(workspace, self.paths, self.author, options)
        report.announce()
        if report.refused:
            raise InputError(f"{len(report.refused):,} of the files were refused, first {report.refused[0]}")
        counts = {"transfers": report.transfers, "doubtful": report.doubtful}
        return counts | {"files": report.files, "already_loaded": report.already_loaded}

    def _check_reach(self, workspace: Workspace) -> None:
        if workspace.folder is None:
            raise NotHereError("A load needs a worker with a case folder, to keep the copies of the files.")
        for path in self.paths:
            if not path.is_absolute():
                raise InputError(f"Give {path} as an absolute path, as the workers see it.")
            if not os.access(path, os.R_OK):
                raise NotHereError(f"No worker with a case folder can read {path}. Put it where one can.")


class NetFlow(Request):
    def run(self, workspace: Workspace) -> Any:
        from upline.jobs.network import derive_net_flows

        return derive_net_flows(workspace)


class Centralities(Request):
    def run(self, workspace: Workspace) -> Any:
        from upline.jobs.network import measure_network

        return measure_network(workspace)


class Walks(Request):
    seed: Seed = 0

    def run(self, workspace: Workspace) -> Any:
        from upline.jobs.pieces import View
        from upline.jobs.walks import prepare_vectors

        def walk(graph: Graph, seen: State) -> Any:
            prepare_vectors(view := View(graph, seen), self.seed)
            return {"accounts": len(view.case.accounts), "seed": self.seed}

        return reading(workspace, walk)


class _WithModel(Request, ABC):
    model: Model = "auto"
    seed: Seed = 0


class Train(_WithModel):
    def run(self, workspace: Workspace) -> Any:
        from upline.jobs.analyse import train

        return train(workspace, self.model, self.seed)


class Predict(_WithModel):
    def run(self, workspace: Workspace) -> Any:
        from upline.jobs.analyse import predict

        return predict(workspace, self.model, self.seed, self.author)


class Analyse(_WithModel):
    def run(self, workspace: Workspace) -> Any:
        from upline.jobs.analyse import analyse

        return analyse(workspace, self.model, self.seed, self.author)


class Evaluate(Request):
    models: Annotated[list[Model], BeforeValidator(_listed), Field(min_length=1)] = ["auto"]
    seed: Seed = 0
    folds: int | None = Field(None, ge=2)
    labels_per_role: int | None = Field(None, ge=1)

    def run(self, workspace: Workspace) -> Any:
        from upline.jobs.evaluate import evaluate

        return evaluate(workspace, self.models, self.seed, self.folds, self.labels_per_role)


class ScoreNew(Request):
    def run(self, workspace: Workspace) -> Any:
        from upline.jobs.newcomers import score_new

        return score_new(workspace)


class Experiment(Request):
    name: Annotated[str, AfterValidator(_known_experiment)]
    repeats: int | None = Field(None, ge=1, le=100)
    splits: int | None = Field(None, ge=1)
    seed: Seed = 0

    def run(self, workspace: Workspace) -> Any:
        from upline.jobs.experiments import run_experiment

        return run_experiment(workspace, self.name, self.repeats, self.splits, self.seed)


TASKS: dict[str, type[Request]] = {
    "load": Load,
    "net_flow": NetFlow,
    "centralities": Centralities,
    "walks": Walks,
    "train": Train,
    "predict": Predict,
    "analyse": Analyse,
    "score_new": ScoreNew,
    "evaluate": Evaluate,
    "experiment": Experiment,
}


def checked(task: str, arguments: dict[str, Any]) -> Request:
    if task not in TASKS:
        raise InputError(f"There is no task called {task!r}. Choose one of: {', '.join(TASKS)}.")
    if POSITIONAL in arguments:
        raise InputError(f"{PREFIX}{task} takes arguments by name. In a chain, make it immutable.")
    try:
        return TASKS[task].model_validate(arguments)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        name, known = error["loc"][0], ", ".join(TASKS[task].model_fields)
        problem = {"extra_forbidden": f"has no argument {name!r}", "missing": f"needs {name!r}"}.get(
            error["type"], f"can't use {name}={error['input']!r}: {error['msg'].lower()}"
        )
        raise InputError(f"{PREFIX}{task} {problem}. It takes: {known}.") from None
