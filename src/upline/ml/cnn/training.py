"""Trains a network, and stops when labels that it never learns from no longer improve."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
import torch
from llvmlite.binding import get_host_cpu_features
from torch import Tensor, nn
from torch.nn import functional

from upline.ml.cnn.matrices import Matrices
from upline.progress import stage

L2 = 1e-4
PAPER_RATES = (0.25, 0.21, 0.17, 0.13, 0.09, 0.05, 0.01)
HELD_OUT_ONE_IN = 10
# A smaller fall in the held-out loss is no reason to go on.
LEAST_GAIN = 0.002
FEWEST_BATCHES = 4
SCORED_AT_ONCE = 16_384


@dataclass(frozen=True)
class Schedule:
    epochs: int = 100
    batch: int = 1024
    rate: float = 0.004
    patience: int = 4  # epochs
    # Plain gradient descent at the paper's rates, taking the next whenever the training loss rises.
    paper_rates: bool = False


AS_IN_THE_PAPER = Schedule(patience=100, paper_rates=True)


@dataclass
class Losses:
    """One entry for each epoch."""

    training: list[float] = field(default_factory=list)
    held_out: list[float] = field(default_factory=list)


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_bfloat16() -> bool:
    """Whether the processor has instructions for it. Emulated, it is slower than float32."""
    return device().type == "cpu" and bool(get_host_cpu_features().get("avx512bf16"))


@contextmanager
def repeatable(seed: int) -> Iterator[None]:
    """Seeded and on one thread, since the order of a sum changes with the number of threads."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)


def logits(network: nn.Module, matrices: Matrices) -> Tensor:
    network.eval()
    parts = np.array_split(np.arange(len(matrices)), len(matrices) // SCORED_AT_ONCE + 1)
    with torch.no_grad():
        return torch.cat([network(matrices.take(part)) for part in parts])


class Training:
    def __init__(
        self, network: nn.Module, matrices: Matrices, role: np.ndarray, schedule: Schedule, seed: int
    ) -> None:
        self.network, self.matrices, self.schedule = network, matrices, schedule
        self.random = np.random.default_rng(seed)
        self.learning, self.held_out = _split(role, self.random)
        self.role = torch.as_tensor(role, device=device())
        # Halfway, on a log scale, between counting every account alike and every role alike.
        weight = np.bincount(role)[role] ** -0.5
        self.weight = torch.as_tensor(weight / weight.mean(), dtype=torch.float32, device=device())
        self.optimiser = (
            torch.optim.SGD(network.parameters(), PAPER_RATES[0], weight_decay=L2)
            if schedule.paper_rates
            else torch.optim.Adam(network.parameters(), schedule.rate, weight_decay=L2, fused=True)
        )

    def run(self) -> Losses:
        """Leaves the network as it was after its best epoch."""
        losses, best, waited = Losses(), copy.deepcopy(self.network.state_dict()), 0
        with stage("Training the network", self.schedule.epochs) as advance:
            while len(losses.training) < self.schedule.epochs and waited < self.schedule.patience:
                losses.training.append(self.epoch())
                loss = self.held_out_loss()
                gain = min(losses.held_out, default=np.inf) - loss
                losses.held_out.append(loss)
                best = copy.deepcopy(self.network.state_dict()) if gain > 0 else best
                waited = 0 if gain > LEAST_GAIN else waited + 1
                self._adjust_rate(losses, waited)
                advance(1)
        self.network.load_state_dict(best)
        return losses

    def epoch(self) -> float:
        self.network.train()
        total = 0.0
        for batch in self._batches():
            self.optimiser.zero_grad()
            loss = self._loss(self.network(self.matrices.take(batch)), batch)
            loss.backward()
            self.optimiser.step()
            total += loss.item() * len(batch)
        return total / len(self.learning)

    def held_out_loss(self) -> float:
        return float(self._loss(logits(self.network, self.matrices.take(self.held_out)), self.held_out))

    def _batches(self) -> list[np.ndarray]:
        count = max(-(-len(self.learning) // self.schedule.batch), FEWEST_BATCHES)
        return np.array_split(self.random.permutation(self.learning), min(count, len(self.learning)))

    def _loss(self, outputs: Tensor, entries: np.ndarray) -> Tensor:
        each = functional.cross_entropy(outputs, self.role[entries], reduction="none")
        return (each * self.weight[entries]).mean()

    def _adjust_rate(self, losses: Losses, waited: int) -> None:
        settings = self.optimiser.param_groups[0]
        if self.schedule.paper_rates:
            rises = int((np.diff(losses.training) > 0).sum())
            settings["lr"] = PAPER_RATES[min(rises, len(PAPER_RATES) - 1)]
        elif waited:
            settings["lr"] /= 2


def _split(role: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The entries to learn from, and those that tell when to stop: the same, where labels are too few."""
    by_role = [random.permutation(np.flatnonzero(role == each)) for each in np.unique(role)]
    held_out = np.concatenate([own[: len(own) // HELD_OUT_ONE_IN] for own in by_role])
    everything = np.arange(len(role))
    if len(np.unique(role[held_out])) < 2:
        return everything, everything
    return np.setdiff1d(everything, held_out), held_out
