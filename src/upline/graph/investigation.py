"""What tracing, ring structure and exports read and write."""

import json
from collections.abc import Sequence

from upline.graph import blobs, state
from upline.graph.database import Graph, Row, Transaction
from upline.graph.state import State
from upline.graph.suspects import LAWFUL_ROLES

# A person's label outranks a prediction.
_ROLE = "coalesce(a.known_role, a.predicted_role)"
_IS_SUSPECT = f"a.kind = 'account' AND NOT toLower({_ROLE}) IN $lawful"


def suspect_accounts(graph: Graph) -> Row:
    """Columns account, role, name and id_number. Empty text stands for what isn't known."""
    return graph.read(
        f"""MATCH (a:Account) WHERE {_IS_SUSPECT} RETURN collect(a.id) AS account, collect({_ROLE}) AS role,
        collect(coalesce(a.name, '')) AS name, collect(coalesce(a.id_number, '')) AS id_number""",
        lawful=list(LAWFUL_ROLES),
    )[0]


def described(graph: Graph, ids: Sequence[str]) -> list[list]:
    """Rows of account, name, bank, kind, role and has_statement."""
    return graph.read(
        f"""UNWIND $ids AS id MATCH (a:Account {{id: id}})
        RETURN collect([id, a.name, a.bank, a.kind, {_ROLE}, coalesce(a.has_statement, false)]) AS rows""",
        ids=list(ids),
    )[0]["rows"]


def paid_within(graph: Graph, groups: Sequence[Sequence[str]]) -> list[list]:
    """Payer, payee, currency and `exact`, for what the accounts of each group paid each other."""
    group = {account: number for number, accounts in enumerate(groups) for account in accounts}
    return graph.read(
        """UNWIND keys($group) AS id MATCH (a:Account {id: id})-[p:PAID]->(b) WHERE $group[b.id] = $group[id]
        RETURN collect([id, b.id, p.currency, p.exact]) AS paid""",
        group=group,
    )[0]["paid"]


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


def _stamp(seen: State) -> str:
    return f"{seen.revision}.{seen.loads_begun}.{seen.label_revision}.{seen.run_id}"


def has_structure(graph: Graph, seen: State) -> bool:
    return bool(graph.read("MATCH (c:UplineCase {structure: $stamp}) RETURN 1", stamp=_stamp(seen)))


def stored_structure(graph: Graph) -> Row:
    return json.loads(blobs.get(graph, "structure") or b"{}")


def store_structure(graph: Graph, seen: State, accounts: list[Row], charges: list[Row]) -> None:
    """Replace rings and uplines in one step, unless the case has moved on since `seen`."""

    def write(tx: Transaction) -> None:
        if state.locked(tx) != seen:
            return
        tx.run(
            """MATCH (a:Account) WHERE a.main_account IS NOT NULL REMOVE a.main_account, a.ring
            WITH a MATCH (a)-[old:LIKELY_UPLINE]->() DELETE old"""
        )
        tx.run(
            """UNWIND $rows AS row MATCH (a:Account {id: row.account})
            SET a.ring = row.ring, a.main_account = row.main_account
            WITH a, row MATCH (above:Account {id: row.upline})
            CREATE (a)-[:LIKELY_UPLINE {
              inferred: true, confidence: row.confidence, transfers: row.transfers}]->(above)""",
            rows=accounts,
        )
        blobs.put(tx, "structure", json.dumps({"accounts": accounts, "charges": charges}).encode())
        tx.run("MATCH (c:UplineCase) SET c.structure = $stamp", stamp=_stamp(seen))

    graph.at_once(write)


def neighbourhood(graph: Graph, ids: Sequence[str], hops: int) -> list[str]:
    """These accounts, and those within `hops` net flows of them."""
    reached, frontier = set(ids), list(ids)
    for _ in range(hops):
        near = graph.read(
            "MATCH (a:Account)-[:NET_FLOW]-(b) WHERE a.id IN $ids RETURN collect(DISTINCT b.id) AS ids",
            ids=frontier,
        )
        frontier = list(set(near[0]["ids"]) - reached)
        reached.update(frontier)
    return sorted(reached)


def subgraph(graph: Graph, ids: Sequence[str]) -> tuple[list[Row], list[Row]]:
    """The accounts, and the net flows between them."""
    nodes = graph.read(
        """UNWIND $ids AS id MATCH (a:Account {id: id}) RETURN a {.id, label: id, .name, .bank, .kind,
        .known_role, .predicted_role, .role_score, .degree, .betweenness, .closeness} AS node""",
        ids=list(ids),
    )
    edges = graph.read(
        """UNWIND $ids AS id MATCH (:Account {id: id})-[f:NET_FLOW]->(b) WHERE b.id IN $ids
        RETURN id AS source, b.id AS target, f.amount AS amount, f.currency AS currency
        ORDER BY source, target""",
        ids=list(ids),
    )
    return [row["node"] for row in nodes], edges


def drawing_scale(graph: Graph) -> tuple[list[float], dict[str, int]]:
    """A small and a large account's money flow, and the number of edges of each type."""
    flows = graph.read(
        """MATCH (a:Account) RETURN [coalesce(percentileDisc(a.degree, 0.1), 0.0),
        coalesce(percentileDisc(a.degree, 0.99), 1.0)] AS flows"""
    )
    types = [row["relationshipType"] for row in graph.read("CALL db.relationshipTypes()")]
    count = "MATCH ()-[e:`{}`]->() RETURN count(e) AS edges"
    return flows[0]["flows"], {
        name: graph.read(count.format(name.replace("`", "``")))[0]["edges"] for name in types
    }


def is_busy(graph: Graph) -> bool:
    return bool(graph.read("MATCH (l:Lease) WHERE l.until > timestamp() RETURN 1 LIMIT 1"))
