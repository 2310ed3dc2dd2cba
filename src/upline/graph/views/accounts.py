"""Who accounts are, and how many hold each role."""

from upline.graph import exact, runs
from upline.graph.database import Graph, Row
from upline.graph.overview import counts
from upline.ledger.money import to_decimal

FIELDS = (
    "name",
    "kind",
    "bank",
    "id_number",
    "aliases",
    "has_statement",
    "known_role",
    "known_roles",
    "predicted_role",
    "likeliest_role",
    "previous_role",
    "role_score",
    "role_scores",
)
COLUMNS = ("account", "role", *FIELDS)


def role_of(account: str) -> str:
    """Cypher for the role that pictures go by: a person's finding, or else the prediction."""
    return f"coalesce({account}.known_role, {account}.predicted_role)"


def profiles(graph: Graph, ids: list[str]) -> list[Row]:
    fields = ", ".join(f"a.{field} AS {field}" for field in FIELDS)
    return graph.read(
        f"""UNWIND $ids AS id MATCH (a:Account {{id: id}})
        RETURN a.id AS account, {role_of("a")} AS role, {fields}""",
        ids=ids,
    )


def roles_by_account(graph: Graph) -> dict[str, str]:
    return dict(
        graph.read(
            f"""MATCH (a:Account) WITH a, {role_of("a")} AS role WHERE role IS NOT NULL
            RETURN collect([a.id, role]) AS pairs"""
        )[0]["pairs"]
    )


def changed_roles(graph: Graph) -> list[Row]:
    return graph.read(
        """MATCH (a:Account) WHERE coalesce(a.previous_role, '') <> coalesce(a.predicted_role, '')
        RETURN a.id AS account, a.name AS name, a.previous_role AS previous_role,
               a.predicted_role AS predicted_role, a.role_score AS role_score, a.known_role AS known_role
        ORDER BY predicted_role IS NULL, role_score DESC, account"""
    )


def summary(graph: Graph) -> Row:
    roles = graph.read(
        f"""MATCH (a:Account) WITH {role_of("a")} AS role, a WHERE role IS NOT NULL
        RETURN role, count(a.known_role) AS found, count(*) - count(a.known_role) AS predicted
        ORDER BY found + predicted, role"""
    )
    totals = graph.read(
        f"""MATCH ()-[p:PAID]->() WITH p.currency AS currency, p.transfers AS transfers, p.exact AS exact
        RETURN currency, sum(transfers) AS transfers, {exact.summed("exact")} AS amount
        ORDER BY transfers DESC, currency"""
    )
    totals = [total | {"amount": to_decimal(total["amount"])} for total in totals]
    files = graph.read("MATCH (f:File) RETURN count(f) AS files")[0]
    return counts(graph) | files | {"roles": roles, "totals": totals, "run": runs.current_run(graph)}
