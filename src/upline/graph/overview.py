"""How much a case holds."""

from upline.graph.database import Graph, Row


def counts(graph: Graph) -> Row:
    return graph.read(
        """RETURN COUNT { (:Account) } AS accounts, COUNT { ()-[:TRANSFER]->() } AS transfers,
        COUNT { ()-[:NET_FLOW]->() } AS net_flows,
        COUNT { (a:Account) WHERE a.known_role IS NOT NULL } AS labelled,
        COLLECT { MATCH (f:File) RETURN sum(f.rejected) }[0] AS rejected_rows"""
    )[0]
