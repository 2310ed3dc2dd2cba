"""Where a case keeps what it has read: postings in Parquet, and a byte-exact copy of each file.

Postings lie in the case's folder. A case on an outside server keeps them in Neo4j too, so that
every analyst's folder can fetch them.
"""

import io
import re
import secrets
import shutil
from collections.abc import Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import polars as pl
from filelock import FileLock

from upline.errors import CaseError
from upline.graph import blobs
from upline.graph.database import Graph
from upline.jobs.workspace import Workspace
from upline.loaders.sources import Source

POSTINGS = "evidence/postings/"


def as_bytes(frame: pl.DataFrame) -> bytes:
    buffer = io.BytesIO()
    frame.write_parquet(buffer, compression_level=1)
    return buffer.getvalue()


def from_bytes(content: bytes) -> pl.DataFrame:
    return pl.read_parquet(io.BytesIO(content))


class Store:
    def __init__(self, workspace: Workspace) -> None:
        if workspace.folder is None:
            raise CaseError("Files are read where the case's folder is. Run this command there.")
        self.workspace = workspace
        self.path = workspace.folder.path
        self.copies = workspace.folder.evidence
        self.layouts = self.path / "layouts"
        self._postings, self._incoming = self.path / "postings", self.path / "incoming"
        # One file is copied while the next is parsed.
        self._copier = ThreadPoolExecutor(1)
        self._copying: Future[int] | None = None

    @contextmanager
    def changing(self) -> Iterator[None]:
        """One change at a time in a folder. What an unfinished one brought is thrown away."""
        with FileLock(self.path / "evidence.lock"):
            try:
                yield
            finally:
                self._copier.shutdown()
                shutil.rmtree(self._incoming, ignore_errors=True)

    def receive(self, source: Source, name: str) -> None:
        self._incoming.mkdir(exist_ok=True)
        self._await_copy()
        self._copying = self._copier.submit((self._incoming / _file_name(name)).write_bytes, source.data)

    def _await_copy(self) -> None:
        if self._copying:
            self._copying.result()

    def keep_copies(self, names: Collection[str]) -> None:
        self._await_copy()
        self.copies.mkdir(exist_ok=True)
        for name in map(_file_name, names):
            (self._incoming / name).replace(self.copies / name)

    def copy(self, name: str) -> Path:
        return self.copies / _file_name(name)

    def add_postings(self, postings: pl.DataFrame) -> str:
        """Returns the name of the new part. A part never changes."""
        name = secrets.token_hex(8)
        self._postings.mkdir(exist_ok=True)
        postings.write_parquet(self._part(name), compression="lz4", statistics=True)
        return name

    def share(self, graph: Graph, names: Collection[str]) -> None:
        for name in names if self.workspace.server is None else ():
            content = self._part(name).read_bytes()
            graph.at_once(lambda tx: blobs.put(tx, POSTINGS + name, content))  # noqa: B023

    def postings(self, graph: Graph, name: str) -> pl.LazyFrame:
        if not self._part(name).exists():
            if (content := blobs.get(graph, POSTINGS + name)) is None:
                raise CaseError(
                    f"{self._part(name)} is missing. Restore it from a copy of the case, "
                    "or run this command in the folder that the files were loaded from."
                )
            self._postings.mkdir(exist_ok=True)
            scratch = self._postings / secrets.token_hex(8)
            scratch.write_bytes(content)
            scratch.replace(self._part(name))
        return pl.scan_parquet(self._part(name), glob=False)

    def forget_postings(self, keeping: Collection[str]) -> None:
        for path in self._postings.glob("*.parquet"):
            if path.stem not in keeping:
                path.unlink(missing_ok=True)

    def _part(self, name: str) -> Path:
        return self._postings / f"{_file_name(name)}.parquet"


def _file_name(name: str) -> str:
    """Safe on every system, though it comes from a user's file or a shared database."""
    return re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", name)
