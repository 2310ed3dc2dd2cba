"""Named bytes kept in Neo4j, so that every analyst and worker can reach them."""

from collections.abc import Iterable

from upline.graph.database import Graph, Transaction

PART = 8 * 2**20


def put(tx: Transaction, name: str, content: bytes) -> None:
    tx.run(
        """MERGE (b:Blob {name: $name}) SET b.bytes = $first
        WITH b MATCH (b)-[:CONTINUES]->(part) DETACH DELETE part""",
        name=name,
        first=content[:PART],
    )
    for start in range(PART, len(content), PART):
        tx.run(
            """MATCH (b:Blob {name: $name})
            CREATE (b)-[:CONTINUES]->(:BlobPart {start: $start, bytes: $bytes})""",
            name=name,
            start=start,
            bytes=content[start : start + PART],
        )


def get(graph: Graph, name: str) -> bytes | None:
    return get_many(graph, [name]).get(name)


def get_many(graph: Graph, names: Iterable[str]) -> dict[str, bytes]:
    rows = graph.read(
        """MATCH (b:Blob) WHERE b.name IN $names RETURN b.name AS name, b.bytes AS first,
        COLLECT { MATCH (b)-[:CONTINUES]->(part) RETURN part.bytes ORDER BY part.start } AS rest""",
        names=list(names),
    )
    return {row["name"]: b"".join([row["first"], *row["rest"]]) for row in rows}


def delete(tx: Transaction, prefix: str, keeping: str | None = None) -> None:
    """Every blob whose name starts with `prefix`, but for those that start with `keeping`."""
    tx.run(
        """MATCH (b:Blob) WHERE b.name STARTS WITH $prefix
        AND NOT coalesce(b.name STARTS WITH $keeping, false)
        OPTIONAL MATCH (b)-[:CONTINUES]->(part) DETACH DELETE part, b""",
        prefix=prefix,
        keeping=keeping,
    )
