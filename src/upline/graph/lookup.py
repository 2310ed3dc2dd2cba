"""Finds the account that someone means, or says which ones come near."""

import difflib
import re

from upline.errors import InputError
from upline.graph.database import Graph

SUGGESTIONS = 5


def account_id(graph: Graph, typed: str) -> str:
    """The id of the account with this number or card, whatever its spaces, hyphens and letter case."""
    if graph.read("MATCH (a:Account {id: $id}) RETURN 1", id=typed):
        return typed
    bare = re.sub(r"[\s'-]", "", typed).lower()
    found = graph.read(
        """MATCH (a:Account) WHERE any(number IN [a.id] + coalesce(a.aliases, [])
        WHERE toLower(replace(replace(number, ' ', ''), '-', '')) = $bare) RETURN a.id AS id ORDER BY id""",
        bare=bare,
    )
    if len(found) == 1:
        return found[0]["id"]
    near = [row["id"] for row in found[:SUGGESTIONS]] or _near(graph, typed.strip().lower(), bare)
    hint = (
        f"Did you mean {', '.join(near)}?"
        if near
        else "Search with `upline query CASE find --param text=...`."
    )
    raise InputError(f"There is no {'single ' * bool(found)}account {typed[:100]!r}. {hint}")


def _near(graph: Graph, typed: str, bare: str) -> list[str]:
    # A slip of the finger leaves the first or the last third of a number as it was.
    third = max(1, len(bare) // 3)
    rows = graph.read(
        """MATCH (a:Account) UNWIND [a.id, a.name, a.id_number] + coalesce(a.aliases, []) AS known
        WITH a, toLower(known) AS known
        WHERE known CONTAINS $typed OR known STARTS WITH $head OR known ENDS WITH $tail
        WITH a, known ORDER BY known CONTAINS $typed DESC, known ENDS WITH $tail DESC,
                               known STARTS WITH $half DESC, a.id LIMIT 2000
        RETURN a.id AS id, a.name AS name, known""",
        typed=typed,
        head=bare[:third],
        half=bare[: len(bare) // 2],
        tail=bare[-third:],
    )
    likeness = [
        (1 if typed in row["known"] else difflib.SequenceMatcher(None, bare[:100], row["known"]).ratio(), row)
        for row in rows
    ]
    ranked = [row for alike, row in sorted(likeness, key=lambda pair: -pair[0]) if alike >= 0.7]
    return list(dict.fromkeys(row["id"] + (f" ({row['name']})" if row["name"] else "") for row in ranked))[
        :SUGGESTIONS
    ]
