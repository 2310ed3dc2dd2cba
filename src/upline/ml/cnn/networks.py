"""The two networks, at the paper's sizes. `bfloat16` speeds up the large products in training."""

import torch
from torch import Tensor, nn

from upline.ml.cnn.across_rows import AcrossRows
from upline.ml.cnn.along_rows import AlongRows
from upline.ml.cnn.matrices import LATEST, Matrices

DROPOUT = 0.5
MERGED = 64


class OneRoute(nn.Sequential):
    """MHD-CNN."""

    def __init__(self, dimensions: int, roles: int, bfloat16: bool) -> None:
        route = AcrossRows(dimensions, LATEST, bfloat16)
        super().__init__(route, nn.Dropout(DROPOUT), nn.Linear(route.outputs, roles))


class TwoRoutes(nn.Module):
    """TRHD-CNN. `k1` and `k2` are the lengths to which the routes' outputs are compressed."""

    def __init__(
        self, dimensions: int, roles: int, k1: int, k2: int, extra_layers: int, bfloat16: bool
    ) -> None:
        super().__init__()
        self.topology = _compressed(AcrossRows(dimensions, 0, bfloat16), k1)
        self.series = _compressed(AlongRows(extra_layers, bfloat16), k2)
        self.classify = nn.Sequential(nn.Linear(k1 + k2, MERGED), nn.ReLU(), nn.Linear(MERGED, roles))

    def forward(self, matrices: Matrices) -> Tensor:
        return self.classify(torch.cat([self.topology(matrices), self.series(matrices)], dim=1))


def _compressed(route: AcrossRows | AlongRows, size: int) -> nn.Sequential:
    return nn.Sequential(route, nn.Dropout(DROPOUT), nn.Linear(route.outputs, size), nn.ReLU())
