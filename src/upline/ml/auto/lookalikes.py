"""Links each account to those in the crowd that behave most like it.

Accounts of one role differ a good deal, but chains of lookalikes join them, and seldom lead to another role.
So a few labels say most about the accounts that a long walk along these links reaches.
"""

import numpy as np
from scipy.sparse import csr_array

from upline.ml.auto.space import Space
from upline.ml.features.network import shares

NEAREST = 15
AXES = 100
# The first steps show only where a walk began.
STEPS = range(8, 48)


class Lookalikes:
    def __init__(self, space: Space) -> None:
        self._space, self._crowd = space, _directions(space.crowd)
        links = self._nearest(self._crowd)
        links += links.T
        self._step, self._chance = shares(links), links.sum(axis=1) / links.sum()

    def of(self, codes: np.ndarray) -> csr_array:
        """These accounts by the crowd's: equal shares for each one's lookalikes."""
        return self._nearest(_directions(self._space.placed(codes)))

    def reach(self, starts: csr_array) -> np.ndarray:
        """The crowd by `starts`: how often walks from there visit each account. 1 is as often as any walk."""
        visits, total = starts.T.toarray() / self._chance[:, None], np.zeros(starts.shape[::-1])
        for step in range(STEPS.stop):
            if step in STEPS:
                total += visits
            visits = self._step @ visits
        return total / len(STEPS)

    def _nearest(self, directions: np.ndarray) -> csr_array:
        count = min(NEAREST, len(self._crowd))
        nearest = np.argpartition(-directions @ self._crowd.T, count - 1, axis=1)[:, :count].ravel()
        links = np.full(len(nearest), 1 / count), nearest, np.arange(0, len(nearest) + 1, count)
        return csr_array(links, shape=(len(directions), len(self._crowd)))


def _directions(places: np.ndarray) -> np.ndarray:
    """In whole numbers, whose products come out the same on any number of threads."""
    main = places[:, -AXES:]
    return np.rint(2000 * main / (np.linalg.norm(main, axis=1, keepdims=True) + 1e-6)).astype(np.float32)
