"""The two networks as the paper draws them, over whole dense matrices: the reference for tests and timings.

They use the parameters of the fast networks, so outputs and gradients can be compared.
"""

import numpy as np
import torch
from torch.nn import functional

from upline.ml.cnn.across_rows import HEIGHTS, KERNELS
from upline.ml.cnn.compiled import POOL


def dense(matrices, width):
    """T and W, each shaped (matrix, 1, row, column)."""
    rows, members = matrices.rows, matrices.members
    series = np.zeros((*members.shape, width), np.float32)
    for place, row in np.ndenumerate(members):
        own = rows.amounts[rows.offsets[row] : rows.offsets[row + 1]]
        series[place][: len(own)] = own
    return torch.tensor(rows.vectors[members])[:, None], torch.tensor(series)[:, None]


def one_route(network, topology, series):
    route, dropout, classify = network
    return classify(dropout(across_rows(route, torch.cat([topology, series], dim=3))))


def two_routes(network, topology, series):
    outputs = []
    for (route, *compress), convolve, matrix in (
        (network.topology, across_rows, topology),
        (network.series, along_rows, series),
    ):
        outputs.append(torch.nn.Sequential(*compress)(convolve(route, matrix)))
    return network.classify(torch.cat(outputs, dim=1))


def across_rows(route, matrix):
    by_height = route.weight.view(len(route.weight), -1, KERNELS).split(HEIGHTS, dim=1)
    maps = [
        functional.conv2d(matrix, weight.permute(2, 1, 0)[:, None], bias).relu()
        for weight, bias in zip(by_height, route.bias.split(KERNELS), strict=True)
    ]
    return torch.cat([greatest(each) for each in maps], dim=1)


def along_rows(route, matrix):
    matrix, outputs = functional.pad(matrix, (route.margin, route.margin + POOL)), []
    for group in route.groups:
        maps = functional.conv2d(matrix, group.first.weight[:, None, None], group.first.bias).relu()
        maps = functional.max_pool2d(maps, (1, POOL))
        for layer in group.extra:
            maps = layer(maps).relu()
        outputs += [greatest(layer(maps).relu()) for layer in group.second]
    return torch.cat(outputs, dim=1)


def greatest(maps):
    return functional.adaptive_max_pool2d(maps, 1).flatten(1)
