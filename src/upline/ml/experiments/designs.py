"""What each experiment compares, and on how many splits of the labels."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from upline.errors import InputError
from upline.ml.daily import CENTRALITIES, STATISTICS

EIGHTHS = 8
# Rough seconds on one core, for 10,000 labels and half a million transfers.
_SECONDS = {"trhd-cnn": 50, "mhd-cnn": 20, "auto": 15}
VECTOR_SECONDS = 35


@dataclass(frozen=True)
class Variant:
    name: str
    model: str
    options: Mapping[str, Any] = field(default_factory=dict)
    eighths: int = EIGHTHS  # how much of the case's time it sees, from the start
    slowness: float = 1  # beside the model as it comes

    @property
    def key(self) -> str:
        """The same for the same work, so that experiments share their results."""
        return f"{self.model} {sorted(self.options.items())} {self.eighths}"

    @property
    def seconds(self) -> float:
        return _SECONDS.get(self.model, 1) * self.slowness


@dataclass(frozen=True)
class Design:
    variants: tuple[Variant, ...]
    folds: int
    repeats: int = 1
    # The variant that the others are tested against.
    champion: str | None = None


def _ec4prr(eighths: int = EIGHTHS) -> tuple[Variant, Variant, Variant]:
    return (
        Variant("ec4prr, statistics", "ec4prr", {"features": STATISTICS}, eighths),
        Variant("ec4prr, network", "ec4prr", {"features": CENTRALITIES}, eighths),
        Variant("ec4prr", "ec4prr", {}, eighths),
    )


def _as_they_come(*models: str) -> tuple[Variant, ...]:
    return tuple(Variant(model, model) for model in models)


def _routes(k1: int, k2: int) -> Variant:
    return Variant(f"K1 = {k1}, K2 = {k2}", "trhd-cnn", {} if (k1, k2) == (100, 50) else {"k1": k1, "k2": k2})


def _beside_trhd(variant: Variant) -> Design:
    return Design((*_as_they_come("trhd-cnn"), variant), 5, champion="trhd-cnn")


DESIGNS = {
    "features": Design(_ec4prr() + _as_they_come("auto"), 10),
    "time-covered": Design(tuple(each for n in range(1, EIGHTHS + 1) for each in _ec4prr(n)[::2]), 10),
    "classifiers": Design(_as_they_come("ec4prr", "naive-bayes", "svm", "forest", "auto"), 10),
    "methods": Design(_as_they_come("iforest", "mhd-cnn", "trhd-cnn", "auto"), 5, 4, champion="trhd-cnn"),
    "route-sizes": Design(tuple(_routes(k1, k2) for k1 in (50, 100) for k2 in (50, 100)), 5),
    "extra-layer": _beside_trhd(Variant("one more layer", "trhd-cnn", {"extra_layers": 1}, slowness=6)),
    "learning-rates": _beside_trhd(
        Variant("the paper's rates", "trhd-cnn", {"paper_rates": True}, slowness=12)
    ),
}


def design_named(name: str) -> Design:
    if name not in DESIGNS:
        raise InputError(f"There is no experiment called {name!r}. Choose one of: {', '.join(DESIGNS)}.")
    return DESIGNS[name]
