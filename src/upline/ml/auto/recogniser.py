"""A fitted model as plain arrays, and its file: a NumPy archive that holds no code."""

import io
import zipfile
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import expit

from upline.errors import InputError
from upline.ml.auto.trees import LEAVES, Trees
from upline.ml.features.table import EDITION, FEATURES
from upline.ml.model import Prediction
from upline.ml.reasons import LEAST_SCORE, THIN

SHIPPED = Path(__file__).with_name("simulated.npz")
LARGEST_FILE = 2**28  # unpacked
# A thin account must be about as like a role as the role's typical example is.
THIN_LIKENESS = 1.0


@dataclass(frozen=True)
class Recogniser:
    roles: tuple[str, ...]
    trees: Trees  # each role's log-odds
    favour: np.ndarray  # added to those when one role must be chosen
    # Positive for accounts like a role's examples. Not needed where the examples covered everyone.
    likeness: Trees | None = None

    def predict(self, codes: np.ndarray, activity: np.ndarray) -> Prediction:
        margins, rows = self.trees.margins(codes), np.arange(len(codes))
        scores, likeliest = expit(margins), (margins + self.favour).argmax(axis=1)
        alike = activity > THIN
        if self.likeness:
            alike = self.likeness.margins(codes)[rows, likeliest] > np.where(alike, 0, THIN_LIKENESS)
        return Prediction(self.roles, scores, likeliest, alike & (scores[rows, likeliest] >= LEAST_SCORE))

    def to_bytes(self) -> bytes:
        arrays = {"edition": np.array(EDITION), "roles": np.array(self.roles), "favour": self.favour}
        for part, trees in ("trees", self.trees), ("likeness", self.likeness):
            if trees:
                arrays |= {f"{part}.{name}": array for name, array in vars(trees).items()}
        np.savez_compressed(content := io.BytesIO(), allow_pickle=False, **arrays)
        return content.getvalue()

    @classmethod
    def read(cls, path: Path) -> "Recogniser":
        try:
            arrays = _unpacked(path)
            if str(arrays["edition"]) != EDITION:
                raise InputError(f"{path} was saved by a release with other features. Save it again.")
            roles = tuple(str(role) for role in arrays["roles"])
            likeness = _trees(arrays, "likeness", len(roles)) if "likeness.cut" in arrays else None
            favour = arrays["favour"].astype(float).reshape(len(roles))
            return cls(roles, _trees(arrays, "trees", len(roles)), favour, likeness)
        except (
            ValueError,
            TypeError,
            KeyError,
            EOFError,
            MemoryError,
            zipfile.BadZipFile,
            zlib.error,
        ) as error:
            raise InputError(
                f"{path} is damaged, or isn't an Upline model. Make one with `upline save-model`."
            ) from error


@cache
def shipped() -> Recogniser:
    """The model learned from simulated cases."""
    return Recogniser.read(SHIPPED)


def _unpacked(path: Path) -> dict[str, np.ndarray]:
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > LARGEST_FILE:
            raise InputError(f"{path} unpacks to over {LARGEST_FILE >> 20} MB, so it isn't an Upline model.")
    with np.load(path, allow_pickle=False) as arrays:
        return {name: np.asarray(arrays[name]) for name in arrays}


def _trees(arrays: dict[str, np.ndarray], part: str, roles: int) -> Trees:
    """Checked, since the compiled code that walks them doesn't look where it reads."""
    feature = arrays[f"{part}.feature"].astype(np.uint16, order="C").reshape(-1, LEAVES)
    cut = arrays[f"{part}.cut"].astype(np.uint8, order="C").reshape(feature.shape)
    value = arrays[f"{part}.value"].astype(np.float32, order="C").reshape(len(feature), 2 * LEAVES, roles)
    if not roles or feature.max() >= len(FEATURES) or not np.isfinite(value).all():
        raise ValueError(part)
    return Trees(feature, cut, value)
