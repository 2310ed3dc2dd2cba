"""The reasons behind the current run's scores, kept in blocks so that reading one account's is quick."""

import json
from collections.abc import Iterator

import numpy as np

from upline.graph import blobs
from upline.graph.database import Graph
from upline.graph.shelf import pack, unpack

PREFIX = "reasons/"
BLOCK = 8192


def packed(run: str, ids: list[str], blocks: Iterator[dict[str, np.ndarray]]) -> dict[str, bytes]:
    """Blobs by name, from arrays for BLOCK accounts at a time, in the order of `ids`."""
    named = {"ids": {"ids": np.frombuffer(json.dumps(ids).encode(), np.uint8)}}
    named |= {str(number): arrays for number, arrays in enumerate(blocks)}
    return {f"{PREFIX}{run}/{name}": pack(arrays) for name, arrays in named.items()}


def read_ids(graph: Graph, run: str) -> list[str]:
    """The accounts that the run scored. None at all if its model gives no reasons."""
    content = blobs.get(graph, f"{PREFIX}{run}/ids")
    return json.loads(unpack(content)["ids"].tobytes()) if content else []


def read_block(graph: Graph, run: str, position: int) -> tuple[dict[str, np.ndarray], int]:
    """The block that holds an account, and its row there."""
    name = f"{PREFIX}{run}/{position // BLOCK}"
    return unpack(blobs.get_many(graph, [name])[name]), position % BLOCK
