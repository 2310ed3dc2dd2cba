"""What a trace reads beyond the ledger."""

from collections.abc import Sequence

from upline.graph.database import Graph, Row
from upline.graph.structure import ROLE


def described(graph: Graph, ids: Sequence[str]) -> list[list]:
    """Rows of account, name, bank, kind, role and has_statement."""
    return graph.read(
        f"""UNWIND $ids AS id MATCH (a:Account {{id: id}})
        RETURN collect([id, a.name, a.bank, a.kind, {ROLE}, coalesce(a.has_statement, false)]) AS rows""",
        ids=list(ids),
    )[0]["rows"]


def statement_days(graph: Graph) -> list[list]:
    """Each account with a statement, and the first and last day covered, counted from 1970."""
    return graph.read(
        """MATCH (a:Account) WHERE a.statement_from IS NOT NULL
        RETURN collect([a.id] + [day IN [a.statement_from, a.statement_to] |
                                 duration.inDays(date('1970-01-01'), day).days]) AS periods"""
    )[0]["periods"]


def file_names(graph: Graph) -> dict[int, str]:
    return dict(graph.read("MATCH (f:File) RETURN collect([f.number, f.name]) AS files")[0]["files"])


def cited_transfers(
    graph: Graph, accounts: Sequence[str], backward: bool, places: Sequence[list[int]]
) -> list[Row]:
    """The transfers at these [file, row] places, among the accounts' own if any are given."""
    arrow = "<-[t:TRANSFER]-" if backward else "-[t:TRANSFER]->"
    return graph.read(
        f"""MATCH (a:Account){arrow}() {"WHERE a.id IN $accounts" if accounts else ""}
        WITH t, [[t.file, t.row]] + [i IN range(1, coalesce(size(t.other_rows), 0)) |
                                     [t.other_files[i - 1], t.other_rows[i - 1]]] AS places
        WHERE any(place IN places WHERE place IN $places)
        RETURN places, startNode(t).id AS source, endNode(t).id AS target, t.amount AS amount,
               t.timestamp.epochSeconds * 1000000 + t.timestamp.microsecond AS time, t.currency AS currency,
               coalesce(t.source_order, -1) AS source_order, coalesce(t.target_order, -1) AS target_order""",
        accounts=list(accounts),
        places=list(places),
    )
