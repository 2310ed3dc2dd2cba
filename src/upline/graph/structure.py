"""The suspects, and the rings and uplines inferred among them."""

import json
from collections.abc import Sequence

from upline.graph import blobs, state
from upline.graph.database import Graph, Row, Transaction
from upline.graph.state import State
from upline.graph.suspects import LAWFUL_ROLES

# A person's label outranks a prediction.
ROLE = "coalesce(a.known_role, a.predicted_role)"
_IS_SUSPECT = f"a.kind = 'account' AND NOT toLower({ROLE}) IN $lawful"


def suspect_accounts(graph: Graph) -> Row:
    """Columns account, role, name and id_number. Empty text stands for what isn't known."""
    return graph.read(
        f"""MATCH (a:Account) WHERE {_IS_SUSPECT} RETURN collect(a.id) AS account, collect({ROLE}) AS role,
        collect(coalesce(a.name, '')) AS name, collect(coalesce(a.id_number, '')) AS id_number""",
        lawful=list(LAWFUL_ROLES),
    )[0]


def paid_within(graph: Graph, groups: Sequence[Sequence[str]]) -> list[list]:
    """Payer, payee, currency and `exact`, for what the accounts of each group paid each other."""
    group = {account: number for number, accounts in enumerate(groups) for account in accounts}
    return graph.read(
        """UNWIND keys($group) AS id MATCH (a:Account {id: id})-[p:PAID]->(b) WHERE $group[b.id] = $group[id]
        RETURN collect([id, b.id, p.currency, p.exact]) AS paid""",
        group=group,
    )[0]["paid"]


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
