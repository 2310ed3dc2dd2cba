"""Route 2 of TRHD-CNN: kernels that slide along the rows of W_v, then a maximum over the whole matrix.

No kernel spans rows, so the distinct rows of a batch are laid end to end on one tape, with just enough
zeros between them that no kernel sees two, and are read once.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from upline.ml.cnn.compiled import CHUNK, KERNELS, POOL, TAPS, CompiledMaxima
from upline.ml.cnn.matrices import Matrices

FIRST_WIDTHS = (2, 3, 4, 5)
SECOND_WIDTHS, SECOND_KERNELS = (2, 3, 4), 50
EXTRA_WIDTH = 3


class Group(nn.Module):
    """The first layer's kernels of one width, and the layers that follow them."""

    def __init__(self, width: int, extra_layers: int) -> None:
        super().__init__()
        self.first = nn.Linear(width, KERNELS)
        self.extra = nn.ModuleList(nn.Conv2d(KERNELS, KERNELS, (1, EXTRA_WIDTH)) for _ in range(extra_layers))
        self.second = nn.ModuleList(nn.Conv2d(KERNELS, SECOND_KERNELS, (1, n)) for n in SECOND_WIDTHS)
        # How many amounts one output depends on.
        self.field = POOL * (TAPS + extra_layers * (EXTRA_WIDTH - 1)) + width - 1

    def forward(self, tape: np.ndarray, owner: np.ndarray, members: np.ndarray, kind: torch.dtype) -> Tensor:
        if self.first.weight.is_cpu and not self.extra:
            return CompiledMaxima.apply(tape, owner, members, kind, *self.first.parameters(), *self._merged())
        return self.by_autograd(tape, owner, members, kind)

    def by_autograd(
        self, tape: np.ndarray, owner: np.ndarray, members: np.ndarray, kind: torch.dtype
    ) -> Tensor:
        """In torch's own operations, for a GPU and for extra layers."""
        device = self.first.weight.device
        amounts = torch.as_tensor(tape[: (len(owner) - 1) * POOL + self.field], device=device)
        step = POOL * CHUNK * (1 if amounts.is_cpu else 256)
        starts = range(0, len(owner) * POOL, step)
        with torch.autocast(device.type, torch.bfloat16, enabled=kind == torch.bfloat16):
            outputs = torch.cat([self._layers(amounts[at : at + step - POOL + self.field]) for at in starts])
        first_places = torch.as_tensor(np.flatnonzero(np.diff(owner, prepend=-1)), device=device)
        places = torch.arange(len(owner), device=device)
        by_row = functional.embedding_bag(places, outputs.float(), first_places, mode="max")
        return functional.embedding_bag(torch.as_tensor(members, device=device), by_row, mode="max").relu()

    def _layers(self, amounts: Tensor) -> Tensor:
        maps = self.first(amounts.unfold(0, self.first.in_features, 1))[None, None].permute(0, 3, 1, 2)
        maps = functional.max_pool2d(maps, (1, POOL)).relu()
        for layer in self.extra:
            maps = layer(maps).relu()
        return functional.conv2d(maps, *self._merged())[0, :, 0].T

    def _merged(self) -> tuple[Tensor, Tensor]:
        """The second layer's weights and biases as one convolution's, narrow kernels widened with zeros."""
        weights = [functional.pad(kernel, (0, TAPS - kernel.shape[3])) for kernel in self._second("weight")]
        return torch.cat(weights), torch.cat(self._second("bias"))

    def _second(self, name: str) -> list[Tensor]:
        return [layer.get_parameter(name) for layer in self.second]


class AlongRows(nn.Module):
    outputs = len(FIRST_WIDTHS) * len(SECOND_WIDTHS) * SECOND_KERNELS

    def __init__(self, extra_layers: int, bfloat16: bool) -> None:
        super().__init__()
        groups = [Group(width, extra_layers) for width in FIRST_WIDTHS]
        self.groups, self.rounds_to_bfloat16 = nn.ModuleList(groups), bfloat16
        # The zeros before a series: enough that some output sees nothing else.
        self.margin = -(-max(group.field for group in groups) // POOL) * POOL

    def forward(self, matrices: Matrices) -> Tensor:
        used, members = matrices.distinct()
        places = -(-(self.margin + matrices.rows.lengths(used)) // POOL)
        begins = (np.cumsum(places) - places) * POOL + self.margin
        tape = matrices.rows.laid_out(used, begins, places.sum() * POOL + self.margin)
        owner = np.repeat(np.arange(len(used)), places)
        kind = torch.bfloat16 if self.rounds_to_bfloat16 and self.training else torch.float32
        return torch.cat([group(tape, owner, members, kind) for group in self.groups], dim=1)
