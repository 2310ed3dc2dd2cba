"""Arrays computed from one revision of the transfers, kept in Neo4j for the next run."""

import io
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from upline.graph import blobs
from upline.graph.database import Graph
from upline.graph.state import State


def pack(arrays: dict[str, np.ndarray]) -> bytes:
    sink = pa.BufferOutputStream()
    plain = io.BytesIO()
    np.savez(plain, allow_pickle=False, **arrays)
    with pa.CompressedOutputStream(sink, "zstd") as stream:
        stream.write(plain.getbuffer())
    return sink.getvalue().to_pybytes()


def unpack(content: bytes) -> dict[str, np.ndarray]:
    return dict(np.load(io.BytesIO(pa.input_stream(pa.py_buffer(content), "zstd").read())))


@dataclass(frozen=True)
class GraphShelf:
    graph: Graph
    state: State

    @property
    def prefix(self) -> str:
        # With `loads_begun`, what was read during a load that was then rolled back is never reused.
        return f"kept/{self.state.revision}.{self.state.loads_begun}/"

    def get(self, name: str) -> dict[str, np.ndarray] | None:
        content = blobs.get(self.graph, self.prefix + name)
        return None if content is None else unpack(content)

    def __setitem__(self, name: str, arrays: dict[str, np.ndarray]) -> None:
        content = pack(arrays)
        self.graph.at_once(lambda tx: blobs.put(tx, self.prefix + name, content))

    def clear_older(self) -> None:
        self.graph.at_once(lambda tx: blobs.delete(tx, "kept/", keeping=self.prefix))
