"""Makes a database a case, and refuses one that is anything else."""

import secrets

from upline.errors import CaseError, ServerError
from upline.folder import FORMAT, check_format
from upline.graph.database import Graph, Row
from upline.graph.state import settings_as_properties
from upline.settings import CaseSettings

UNIQUE = {
    "UplineCase": "key",
    "Account": "id",
    "Blob": "name",
}


def new_case(settings: CaseSettings) -> Row:
    """The properties of the one `UplineCase` node, before anything is loaded."""
    counters = {"revision": 0, "label_revision": 0, "loads_begun": 0}
    identity = {"key": "case", "id": secrets.token_hex(8), "format": FORMAT}
    return identity | counters | settings_as_properties(settings)


def prepare(graph: Graph, settings: CaseSettings) -> None:
    found = graph.read("MATCH (c:UplineCase) RETURN c.format AS format, c.constrained AS constrained")
    if found:
        check_format(found[0]["format"], f"The case in {graph.uri}")
    elif graph.read("MATCH (n) WHERE NOT EXISTS { (:UplineCase) } RETURN 1 LIMIT 1"):
        raise CaseError(f"The database at {graph.uri} holds someone else's data. Name an empty database.")
    if not (found and found[0]["constrained"]):
        _constrain(graph)
        graph.write(
            "MERGE (c:UplineCase {key: 'case'}) ON CREATE SET c += $case SET c.constrained = true",
            case=new_case(settings),
        )


def _constrain(graph: Graph) -> None:
    statements = [
        f"CREATE CONSTRAINT upline_{label.lower()} IF NOT EXISTS FOR (n:{label}) REQUIRE n.{key} IS UNIQUE"
        for label, key in UNIQUE.items()
    ]
    for statement in statements:
        graph.write(statement)


def require_gds(graph: Graph) -> None:
    if not graph.read("SHOW USER DEFINED FUNCTIONS YIELD name WHERE name = 'gds.version' RETURN name"):
        raise ServerError(
            f"The Neo4j at {graph.uri} has no Graph Data Science (GDS) plugin, which Upline needs. "
            "Install GDS there, or leave out --uri and let Upline run its own database."
        )


def holds_nothing(graph: Graph) -> bool:
    return not graph.read("MATCH (n) WHERE NOT n:UplineCase AND NOT n:Lease RETURN 1 LIMIT 1")
