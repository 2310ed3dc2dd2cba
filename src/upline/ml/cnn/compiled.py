"""Route 2's two layers on a processor: the first compiled, and gradients taken through the winners alone.

Nearly every place on the tape wins for some kernel, but hardly ever for more than a few of the 150.
Autograd would work through all of them.
"""

from typing import Any

import numpy as np
import torch
from numba import njit
from torch import Tensor
from torch.nn import functional

# The sizes are constants so that the compiler can unroll the loops.
KERNELS = 100
POOL = 3
TAPS = 4
CHANNELS = 150
# Pooled places read at a time: what stays in a processor's cache.
CHUNK = 1024


class CompiledMaxima(torch.autograd.Function):
    """For each matrix, the greatest output of each second-layer kernel, after its ReLU."""

    @staticmethod
    def forward(
        ctx: Any,
        tape: np.ndarray,
        owner: np.ndarray,
        members: np.ndarray,
        kind: torch.dtype,
        *weights: Tensor,
    ) -> Tensor:
        """`owner` is the row at each pooled place of `tape`. The second layer works in precision `kind`."""
        first, bias = weights[0].detach().numpy().T.copy(), weights[1].detach().numpy()
        second, second_bias = weights[2].to(kind, memory_format=torch.channels_last), weights[3].to(kind)
        best, where = (np.zeros((owner[-1] + 1, CHANNELS), dtype) for dtype in (np.float32, np.int32))
        maps = torch.zeros(1, 1, CHUNK + TAPS - 1, KERNELS)
        for start in range(0, len(owner), CHUNK):
            size = min(CHUNK, len(owner) - start)
            _first_layer(tape, start, first, bias, maps.numpy()[0, 0, : size + TAPS - 1])
            # Always a whole chunk, since torch compiles a convolution anew for each shape.
            outputs = functional.conv2d(maps.to(kind).permute(0, 3, 1, 2), second, second_bias)
            _raise_maxima(outputs[0, :, 0].T.float().numpy(), start, owner[start : start + size], best, where)
        maxima, ctx.places = _over_members(best, where, members)
        ctx.arrays = tape, first, bias, weights[2].detach().numpy()[:, :, 0].transpose(0, 2, 1).copy()
        return torch.from_numpy(maxima)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        passed = gradient.numpy() * (ctx.places >= 0)
        won = np.flatnonzero(passed)
        places, won = np.divmod(np.sort(ctx.places.flat[won].astype(np.int64) << 32 | won), 1 << 32)
        found = _gradients(places, won % CHANNELS, passed.flat[won], *ctx.arrays)
        of_first, of_bias, of_second, of_second_bias = map(torch.from_numpy, (*found, passed.sum(axis=0)))
        return None, None, None, None, of_first.T, of_bias, of_second.mT.unsqueeze(2), of_second_bias


@njit(cache=True, fastmath=True)
def _first_layer(tape: np.ndarray, start: int, first: np.ndarray, bias: np.ndarray, maps: np.ndarray) -> None:
    sums = np.empty((POOL, KERNELS), np.float32)
    for place in range(len(maps)):
        _convolve(tape, start + place, first, bias, sums)
        for kernel in range(KERNELS):
            maps[place, kernel] = max(sums[0, kernel], sums[1, kernel], sums[2, kernel], np.float32(0))


@njit(cache=True, fastmath=True, inline="always")
def _convolve(tape: np.ndarray, place: int, first: np.ndarray, bias: np.ndarray, sums: np.ndarray) -> None:
    """The first layer's responses at the three shifts of one pool."""
    for shift in range(POOL):
        for kernel in range(KERNELS):
            sums[shift, kernel] = bias[kernel]
        for column in range(len(first)):
            amount = tape[place * POOL + shift + column]
            for kernel in range(KERNELS):
                sums[shift, kernel] += amount * first[column, kernel]


@njit(cache=True, fastmath=True)
def _raise_maxima(
    outputs: np.ndarray, start: int, owner: np.ndarray, best: np.ndarray, where: np.ndarray
) -> None:
    for place, row in enumerate(owner):
        for channel in range(CHANNELS):
            output, held = outputs[place, channel], best[row, channel]
            where[row, channel] = np.int32(start + place) if output > held else where[row, channel]
            best[row, channel] = max(output, held)


@njit(cache=True, fastmath=True)
def _over_members(best: np.ndarray, where: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each matrix's maxima and their places: 0 and -1 where the ReLU lets nothing through."""
    maxima = np.zeros((len(members), CHANNELS), np.float32)
    places = np.full((len(members), CHANNELS), -1, np.int32)
    for matrix in range(len(members)):
        for row in members[matrix]:
            for channel in range(CHANNELS):
                output, held = best[row, channel], maxima[matrix, channel]
                places[matrix, channel] = where[row, channel] if output > held else places[matrix, channel]
                maxima[matrix, channel] = max(output, held)
    return maxima, places


@njit(cache=True, fastmath=True)
def _gradients(
    places: np.ndarray,
    channels: np.ndarray,
    gradients: np.ndarray,
    tape: np.ndarray,
    first: np.ndarray,
    bias: np.ndarray,
    second: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Goes along the tape, holding the first layer's maps for the last `TAPS` pooled places."""
    of_first, of_bias, of_second = np.zeros_like(first), np.zeros_like(bias), np.zeros_like(second)
    maps, of_maps = np.zeros((TAPS, KERNELS), np.float32), np.zeros((TAPS, KERNELS), np.float32)
    shifts, held = np.zeros((TAPS, KERNELS), np.int32), np.full(TAPS, -1)
    sums = np.empty((POOL, KERNELS), np.float32)
    for win in range(len(places)):
        channel, gradient = channels[win], gradients[win]
        for tap in range(TAPS):
            place = places[win] + tap
            slot = place % TAPS
            if held[slot] != place:
                _pass_back(tape, held[slot], of_maps, shifts, slot, of_first, of_bias)
                _pool(tape, place, first, bias, sums, maps, shifts, slot)
                held[slot] = place
            for kernel in range(KERNELS):
                of_second[channel, tap, kernel] += gradient * maps[slot, kernel]
            for kernel in range(KERNELS):
                of_maps[slot, kernel] += gradient * second[channel, tap, kernel]
    for slot in range(TAPS):
        _pass_back(tape, held[slot], of_maps, shifts, slot, of_first, of_bias)
    return of_first, of_bias, of_second


@njit(cache=True, fastmath=True, inline="always")
def _pool(
    tape: np.ndarray,
    place: int,
    first: np.ndarray,
    bias: np.ndarray,
    sums: np.ndarray,
    maps: np.ndarray,
    shifts: np.ndarray,
    slot: int,
) -> None:
    """The first layer at one pooled place, and which shift of the pool each kernel took (-1 if none)."""
    _convolve(tape, place, first, bias, sums)
    for kernel in range(KERNELS):
        best, taken = np.float32(0), np.int32(-1)
        for shift in range(POOL):
            taken = np.int32(shift) if sums[shift, kernel] > best else taken
            best = max(best, sums[shift, kernel])
        maps[slot, kernel], shifts[slot, kernel] = best, taken


@njit(cache=True, fastmath=True, inline="always")
def _pass_back(
    tape: np.ndarray,
    place: int,
    of_maps: np.ndarray,
    shifts: np.ndarray,
    slot: int,
    of_first: np.ndarray,
    of_bias: np.ndarray,
) -> None:
    """Hand a slot's gradient on to the first layer, and empty it."""
    if place < 0:
        return
    for kernel in range(KERNELS):
        of_maps[slot, kernel] *= np.float32(shifts[slot, kernel] >= 0)
        of_bias[kernel] += of_maps[slot, kernel]
    for column in range(len(of_first)):
        at = place * POOL + column
        left, middle, right = tape[at], tape[at + 1], tape[at + 2]
        for kernel in range(KERNELS):
            shift = shifts[slot, kernel]
            amount = left if shift == 0 else middle if shift == 1 else right
            of_first[column, kernel] += amount * of_maps[slot, kernel]
    for kernel in range(KERNELS):
        of_maps[slot, kernel] = 0
