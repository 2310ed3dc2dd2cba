"""Long work announces its stages here, and whoever started it decides how to show them.

Warnings and notices go through the `upline` logger.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[float], None]
Watcher = Callable[[str, float | None], AbstractContextManager[Advance]]


def _unwatched(name: str, total: float | None) -> AbstractContextManager[Advance]:
    return nullcontext(lambda done: None)


_watcher: ContextVar[Watcher] = ContextVar("watcher", default=_unwatched)


def stage(name: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """Enter a stage of `total` steps. Call what it yields with the number of steps just finished."""
    return _watcher.get()(name, total)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
