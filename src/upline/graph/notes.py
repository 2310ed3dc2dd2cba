"""What analysts write about an account. A note is superseded by a later one, and never erased.

A note names its account and has no edge to it, so it outlives an unload.
"""

import secrets

from upline.errors import InputError
from upline.graph.database import Graph, Row, Transaction

COLUMNS = "note", "account", "text", "author", "at", "replaces", "superseded"


def add(tx: Transaction, account: str, text: str, author: str, replaces: str | None) -> str:
    if not tx.run("MATCH (a:Account {id: $account}) RETURN 1", account=account):
        raise InputError(f"There is no account {account!r} to write a note on. Check its number.")
    if replaces is not None:
        _supersede(tx, account, replaces)
    note = {"id": secrets.token_hex(6), "account": account, "text": text, "author": author}
    tx.run("CREATE (n:Note) SET n = $note, n.at = datetime()", note=note | {"replaces": replaces})
    return note["id"]


def _supersede(tx: Transaction, account: str, note: str) -> None:
    # Setting the id takes the lock, so that of two analysts who revise one note, the second is told.
    if not tx.run(
        """MATCH (n:Note {id: $note, account: $account}) SET n.id = $note
        WITH n WHERE n.superseded IS NULL SET n.superseded = datetime() RETURN 1""",
        note=note,
        account=account,
    ):
        raise InputError("That note isn't on this account, or was revised meanwhile. Read the notes again.")


def history(graph: Graph, account: str | None) -> list[Row]:
    rows = graph.read(
        """OPTIONAL MATCH (a:Account {id: $account}) WITH [$account] + coalesce(a.aliases, []) AS numbers
        MATCH (n:Note) WHERE $account IS NULL OR n.account IN numbers
        RETURN n.id AS note, n.account AS account, n.text AS text, n.author AS author, n.at AS at,
               n.replaces AS replaces, n.superseded AS superseded ORDER BY at DESC""",
        account=account,
    )
    return [
        row | {time: row[time] and row[time].to_native() for time in ("at", "superseded")} for row in rows
    ]
