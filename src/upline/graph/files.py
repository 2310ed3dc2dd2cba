"""The list of files in the case, and what people have ruled about them."""

from collections.abc import Sequence

from upline.graph.database import Graph, Row, Transaction


def records(graph: Graph) -> list[str]:
    """Each file's full record, as JSON."""
    return graph.read("MATCH (f:File) RETURN collect(f.record) AS records")[0]["records"]


def held(graph: Graph) -> int:
    return graph.read("RETURN COUNT { (:File) } AS files")[0]["files"]


def last_number(graph: Graph) -> int:
    """Numbers are never used again, so that a citation can't come to mean another file."""
    return graph.read("MATCH (c:UplineCase) RETURN coalesce(c.last_file, 0) AS number")[0]["number"]


def replace(tx: Transaction, numbers: Sequence[int], files: Sequence[Row], last: int) -> None:
    """Take out the files with these numbers, and put in `files`."""
    tx.run("MATCH (f:File) WHERE f.number IN $numbers DELETE f", numbers=list(numbers))
    tx.run(
        """MATCH (c:UplineCase) SET c.last_file = $last
        WITH c UNWIND $files AS file CREATE (f:File) SET f = file""",
        files=list(files),
        last=last,
    )


def rulings(graph: Graph) -> list[Row]:
    """Every ruling ever given, oldest first. Of those on one `subject`, the last holds."""
    rows = graph.read("MATCH (r:Ruling) WITH r ORDER BY r.number RETURN r {.*, at: toString(r.at)} AS ruling")
    return [row["ruling"] for row in rows]


def add_rulings(tx: Transaction, new: Sequence[Row]) -> None:
    if new:
        tx.run(
            """WITH COUNT { (:Ruling) } AS earlier UNWIND range(0, size($new) - 1) AS i
            CREATE (r:Ruling) SET r = $new[i], r.number = earlier + i, r.at = datetime()""",
            new=list(new),
        )
