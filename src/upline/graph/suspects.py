"""The ranked leads of the current run."""

from upline.graph.database import Graph, Row

# Roles by these names say that an account is not involved.
LAWFUL_ROLES = frozenset(
    {"uninvolved", "normal", "lawful", "legitimate", "innocent", "benign", "正常", "无关"}
)
COLUMNS = "account", "name", "predicted_role", "role_score", "known_role"


def ranked_suspects(graph: Graph, roles: list[str], limit: int | None) -> list[Row]:
    """Accounts predicted to hold these roles, in the order of `roles` and then by score."""
    return graph.read(
        f"""MATCH (a:Account) WHERE a.predicted_role IN $roles AND a.kind = 'account'
        WITH a ORDER BY $rank[a.predicted_role], a.role_score DESC, a.id
        {"" if limit is None else "LIMIT $limit"}
        RETURN a.id AS account, a.name AS name, a.predicted_role AS predicted_role,
               a.role_score AS role_score, a.known_role AS known_role""",
        roles=roles,
        rank={role: rank for rank, role in enumerate(roles)},
        limit=limit,
    )


def all_scores(graph: Graph) -> Row:
    """Columns id, scores and known (labelled roles) for the scored accounts, by id."""
    return graph.read(
        """MATCH (a:Account) WHERE a.role_scores IS NOT NULL AND a.kind = 'account' WITH a ORDER BY a.id
        RETURN collect(a.id) AS id, collect(a.role_scores) AS scores,
               collect(coalesce(a.known_roles, [])) AS known"""
    )[0]


def with_roles(graph: Graph, ids: list[str]) -> list[Row]:
    return graph.read(
        """UNWIND range(0, size($ids) - 1) AS place MATCH (a:Account {id: $ids[place]})
        RETURN a.id AS account, a.name AS name, a.known_role AS known_role,
               a.likeliest_role AS likeliest_role, a.role_score AS role_score ORDER BY place""",
        ids=ids,
    )
