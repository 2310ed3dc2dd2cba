"""Full-width kernels that span several rows: route 1 of TRHD-CNN, and all of MHD-CNN.

A kernel's response is a sum of one term for each row that it covers. So every account's terms are
worked out once, and each matrix only looks them up.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from upline.ml.cnn.matrices import Matrices, Rows

HEIGHTS = (3, 4, 5)
KERNELS = 100
# Series are multiplied this many amounts at a time, so that short ones skip most of their padding.
STRETCH = 128


class AcrossRows(nn.Module):
    outputs = len(HEIGHTS) * KERNELS

    def __init__(self, dimensions: int, amounts: int, bfloat16: bool) -> None:
        """Over rows of a vector and, beside it, this many amounts."""
        super().__init__()
        self.dimensions, self.amounts, self.rounds_to_bfloat16 = dimensions, amounts, bfloat16
        # Columns: for each height, for each row that it covers, its kernels.
        self.weight = nn.Parameter(torch.empty(dimensions + amounts, sum(HEIGHTS) * KERNELS))
        self.bias = nn.Parameter(torch.zeros(self.outputs))
        nn.init.normal_(self.weight, std=(12 * len(self.weight)) ** -0.5)

    def forward(self, matrices: Matrices) -> Tensor:
        used, members = matrices.distinct()
        with torch.autocast("cpu", enabled=self.rounds_to_bfloat16 and self.training):
            terms = self._terms(matrices.rows, used).float().view(-1, KERNELS)
        first_term = torch.as_tensor(members * sum(HEIGHTS), device=terms.device)
        taps = torch.arange(sum(HEIGHTS), device=terms.device).split(HEIGHTS)
        with torch.no_grad():
            winners = [_strongest(terms, first_term.unfold(1, len(own), 1) + own) for own in taps]
        # Only the winning places have a gradient, so they alone are summed again.
        picked = terms.gather(0, torch.cat(winners, dim=1).flatten(0, 1)).view(len(members), -1, KERNELS)
        responses = [part.sum(dim=1) for part in picked.split(HEIGHTS, dim=1)]
        return (torch.cat(responses, dim=1) + self.bias).relu()

    def _terms(self, rows: Rows, used: np.ndarray) -> Tensor:
        device = self.weight.device
        terms = torch.as_tensor(rows.vectors[used], device=device) @ self.weight[: self.dimensions]
        if not self.amounts:
            return terms
        series = rows.laid_out(used, np.arange(len(used)) * self.amounts, len(used) * self.amounts)
        series, lengths = series.reshape(len(used), -1), rows.lengths(used)
        for number, weight in enumerate(self.weight[self.dimensions :].split(STRETCH)):
            long = np.flatnonzero(lengths > number * STRETCH)
            stretch = torch.as_tensor(series[long, number * STRETCH :][:, :STRETCH], device=device)
            terms.index_add_(0, torch.as_tensor(long, device=device), stretch @ weight)
        return terms


def _strongest(terms: Tensor, covered: Tensor) -> Tensor:
    """Of the terms covered (matrix, place, row), those at the best places (matrix, row, kernel)."""
    count, places, height = covered.shape
    responses = functional.embedding_bag(covered.flatten(0, 1), terms, mode="sum").view(count, 1, places, -1)
    _, best = functional.max_pool2d(responses.permute(0, 3, 1, 2), (1, places), return_indices=True)
    return covered.transpose(1, 2).gather(2, best.reshape(count, 1, -1).expand(-1, height, -1))
