"""Every account's payments with their places in the total order, packed for walks to fetch.

`TRANSFER` edges alone won't do: the order of a tie depends on transfers outside any one neighbourhood.
"""

import numpy as np

from upline.graph import blobs
from upline.graph.database import Transaction
from upline.graph.shelf import GraphShelf

# A page holds whole accounts, and about this many payments.
PAGE = 2048


def keep(shelf: GraphShelf, records: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Returns each account's page, or -1 for one that never pays."""
    page_of = np.where(np.diff(offsets) > 0, offsets[:-1] // PAGE, -1)
    pages, first_account = np.unique(page_of, return_index=True)
    pages, begins = pages[pages >= 0], offsets[first_account[pages >= 0]]

    def write(tx: Transaction) -> None:
        for page, content in zip(pages, np.split(records, begins[1:]), strict=False):
            blobs.put(tx, _name(shelf, page), content.tobytes())

    shelf.graph.at_once(write)
    return page_of


def pull(shelf: GraphShelf, pages: np.ndarray, record: np.dtype) -> np.ndarray:
    names = [_name(shelf, page) for page in np.unique(pages[pages >= 0])]
    found = blobs.get_many(shelf.graph, names)
    return np.frombuffer(b"".join(found[name] for name in names), record)


def _name(shelf: GraphShelf, page: int) -> str:
    return f"{shelf.prefix}payments-1/{page}"
