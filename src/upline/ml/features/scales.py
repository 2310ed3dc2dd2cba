"""Fixed scales that turn a measurement into one byte, and a byte back into words.

No scale depends on the case, so a model learned on one case reads another.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

UNKNOWN = 0  # the code of what can't be measured, such as the size of receipts that never came
# A little over a half, so that a common value on the edge of two codes doesn't flip with the order of a sum.
HALF = 0.5003


@dataclass(frozen=True)
class Scale:
    """Even from zero to about `knee`, logarithmic from there to `top`."""

    name: str
    knee: float
    top: float
    words: Callable[[float], str]

    def encode(self, values: np.ndarray) -> np.ndarray:
        steps = np.log1p(np.clip(values, 0, self.top) / self.knee) / self._step
        return np.where(np.isnan(steps), UNKNOWN, steps + (1 + HALF)).astype(np.uint8)

    def decode(self, code: int) -> float:
        return float(self.knee * np.expm1((code - 1) * self._step))

    def say(self, code: int) -> str:
        capped = code == 255 and self.top > 1
        return (
            f"at least {self.words(self.top).removeprefix('about ')}"
            if capped
            else self.words(self.decode(code))
        )

    @property
    def _step(self) -> float:
        return float(np.log1p(self.top / self.knee) / 254)


def _figure(value: float) -> str:
    """Two digits, which is all that a byte holds."""
    rounded = float(f"{value:.2g}")
    return f"{rounded:,.0f}" if rounded >= 10 else np.format_float_positional(rounded, trim="-")


def _count(value: float) -> str:
    return str(round(value)) if value < 15 else f"about {_figure(value)}"


def _duration(seconds: float) -> str:
    for unit, size in ("day", 86400), ("hour", 3600), ("minute", 60):
        if seconds >= 1.5 * size:
            return f"about {_figure(seconds / size)} {unit}s"
    return f"{_count(seconds)} second{'' if round(seconds) == 1 else 's'}"


COUNT = Scale("count", 1, 1e6, _count)
DURATION = Scale("duration", 1, 3e8, _duration)
SHARE = Scale("share", 100, 1, lambda share: f"{share:.0%}")
SMALL_SHARE = Scale("small share", 1e-4, 1, lambda share: f"about {_figure(100 * share)}%")
RATIO = Scale("ratio", 2e-5, 5e4, lambda ratio: f"about {_figure(ratio)} times")
NUMBER = Scale("number", 0.5, 20, _figure)
SCALES = {scale.name: scale for scale in (COUNT, DURATION, SHARE, SMALL_SHARE, RATIO, NUMBER)}
