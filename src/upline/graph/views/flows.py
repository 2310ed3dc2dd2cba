"""Money between accounts and between roles, summed."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from upline.graph import exact
from upline.graph.database import Graph, Row
from upline.graph.views.accounts import role_of
from upline.ledger.money import to_decimal

_SUMS = f"sum(coalesce(e.transfers, 1)) AS transfers, {exact.summed('exact')} AS amount"
_SIDES = """WITH a, b, e, CASE WHEN startNode(e) = a THEN e.exact END AS paid,
CASE WHEN endNode(e) = a THEN e.exact END AS received"""
_BOTH_SUMS = f"{exact.summed('received')} AS received, {exact.summed('paid')} AS paid"


@dataclass(frozen=True)
class Period:
    """In UTC, with the end left out."""

    since: datetime | None = None
    until: datetime | None = None

    def __bool__(self) -> bool:
        return bool(self.since or self.until)

    @property
    def edge(self) -> str:
        """Cypher for an edge `e` within it. With no limits, the sums that are kept per pair will do."""
        if not self:
            return "e:PAID"
        return """e:TRANSFER WHERE ($since IS NULL OR e.timestamp >= $since)
        AND ($until IS NULL OR e.timestamp < $until)"""


def around(graph: Graph, accounts: Sequence[str], period: Period) -> list[Row]:
    """What each of these accounts paid to or received from anyone, per payer, payee and currency."""
    return _exactly(
        graph.read(
            f"""UNWIND $ids AS id MATCH (a:Account {{id: id}}) CALL (a) {{
              MATCH (a)-[{period.edge}]->(b) RETURN a AS payer, b AS payee, e
              UNION ALL
              MATCH (a)<-[{period.edge}]-(b) WHERE NOT b.id IN $ids RETURN b AS payer, a AS payee, e
            }}
            WITH payer, payee, e, e.exact AS exact WITH payer, payee, e.currency AS currency, {_SUMS}
            RETURN payer.id AS source, {role_of("payer")} AS source_role, payee.id AS target,
                   {role_of("payee")} AS target_role, currency, transfers, amount""",
            ids=list(dict.fromkeys(accounts)),
            **vars(period),
        )
    )


def among(graph: Graph, accounts: Sequence[str], period: Period) -> list[Row]:
    """As `around`, but only what they paid one another."""
    return _exactly(
        graph.read(
            f"""UNWIND $ids AS id MATCH (a:Account {{id: id}})-[:PAID]->(b) WHERE b.id IN $ids
            WITH DISTINCT a, b MATCH (a)-[{period.edge}]->(b)
            WITH a, b, e, e.exact AS exact WITH a, b, e.currency AS currency, {_SUMS}
            RETURN a.id AS source, {role_of("a")} AS source_role, b.id AS target,
                   {role_of("b")} AS target_role, currency, transfers, amount""",
            ids=list(dict.fromkeys(accounts)),
            **vars(period),
        )
    )


def between_roles(graph: Graph, apart: Sequence[str] = ()) -> list[Row]:
    """As `around`, for the whole case. Only the accounts kept `apart` have an id; the rest have a role."""
    return _exactly(
        graph.read(
            f"""MATCH (a:Account)
            WITH a, CASE WHEN a.id IN $apart THEN a.id END AS source, {role_of("a")} AS source_role
            MATCH (a)-[e:PAID]->(b) WITH source, source_role, b, e, e.exact AS exact
            RETURN source, source_role, CASE WHEN b.id IN $apart THEN b.id END AS target,
                   {role_of("b")} AS target_role, e.currency AS currency, {_SUMS}""",
            apart=list(apart),
        )
    )


def turnover(graph: Graph, accounts: Sequence[str] | None) -> list[Row]:
    """What each account received and paid in each currency, apart from what it paid itself."""
    rows = graph.read(
        f"""MATCH (a:Account) {"" if accounts is None else "WHERE a.id IN $ids"}
        MATCH (a)-[e:PAID]-(b) WHERE b <> a
        {_SIDES} RETURN a.id AS account, e.currency AS currency, {_BOTH_SUMS},
        sum(e.transfers) AS transfers, count(DISTINCT b) AS counterparties
        ORDER BY account, transfers DESC, currency""",
        ids=list(accounts or []),
    )
    return _both_exactly(rows)


def largest_counterparties(graph: Graph, accounts: Sequence[str], each: int) -> list[Row]:
    """In each currency, by what was received from them and paid to them together."""
    rows = graph.read(
        f"""UNWIND $ids AS id CALL (id) {{
          MATCH (a:Account {{id: id}})-[e:PAID]-(b) WHERE b <> a {_SIDES}
          WITH b, e.currency AS currency, sum(e.amount) AS turnover, sum(e.transfers) AS transfers,
               {_BOTH_SUMS} ORDER BY turnover DESC, b.id
          WITH currency, collect({{counterparty: b.id, name: b.name, received: received, paid: paid,
                                   currency: currency, transfers: transfers}})[..$each] AS largest
          ORDER BY currency UNWIND largest AS row RETURN row
        }} RETURN row {{.*, account: id}}""",
        ids=list(accounts),
        each=each,
    )
    return _both_exactly([row["row"] for row in rows])


def largest_transfers(graph: Graph, accounts: Sequence[str], each: int) -> list[Row]:
    """In each currency, with the file and row to cite."""
    rows = graph.read(
        """UNWIND $ids AS id MATCH (a:Account {id: id})
        CALL (a) { MATCH (a)-[p:PAID]-() RETURN DISTINCT p.currency AS currency ORDER BY currency }
        CALL (a, currency) {
          MATCH (a)-[t:TRANSFER {currency: currency}]-()
          RETURN t ORDER BY t.amount DESC, t.timestamp, t.file, t.row LIMIT $each
        }
        RETURN id AS account, t.timestamp AS timestamp, startNode(t).id AS source, endNode(t).id AS target,
               t.exact AS amount, currency, t.memo AS memo, t.file AS file, t.row AS row""",
        ids=list(accounts),
        each=each,
    )
    return [row | {"timestamp": row["timestamp"].to_native()} for row in _exactly(rows)]


def busiest_by_role(graph: Graph, currency: str, each: int) -> dict[str, list[str]]:
    rows = graph.read(
        f"""MATCH (a:Account {{kind: 'account'}}) WITH a, {role_of("a")} AS role WHERE role IS NOT NULL
        MATCH (a)-[p:PAID {{currency: $currency}}]-() WITH role, a, round(sum(p.amount), 2) AS turnover
        ORDER BY turnover DESC, a.id RETURN role, collect(a.id)[..$each] AS ids""",
        currency=currency,
        each=each,
    )
    return {row["role"]: row["ids"] for row in rows}


def _exactly(rows: list[Row]) -> list[Row]:
    return [row | {"amount": to_decimal(row["amount"])} for row in rows]


def _both_exactly(rows: list[Row]) -> list[Row]:
    return [row | {side: to_decimal(row[side]) for side in ("received", "paid")} for row in rows]
