"""The net flows as they stood at some moment, for measuring the network of a case's earlier part."""

from upline.graph import exact
from upline.ledger.money import BASE, PLACES


def until(microseconds: int) -> str:
    """A clause that binds payer `a`, payee `b` and `amount`. Currencies are put on one scale by `$scales`."""
    signed = ", ".join(f"sum(sign * exact[{place}])" for place in range(PLACES))
    return f"""MATCH (p:Account)-[t:TRANSFER]->(q) WHERE p <> q
AND t.timestamp <= datetime({{epochSeconds: 0}}) + duration({{microseconds: {int(microseconds)}}})
WITH CASE WHEN id(p) < id(q) THEN p ELSE q END AS a, CASE WHEN id(p) < id(q) THEN q ELSE p END AS b,
     sign(id(q) - id(p)) AS sign, t.currency AS currency, t.exact AS exact
WITH a, b, currency, [{signed}] AS sums ORDER BY currency
WITH a, b, sum({_value("sums")} * coalesce($scales[currency], 1.0)) AS net WHERE net <> 0
WITH CASE WHEN net > 0 THEN [a, b] ELSE [b, a] END AS ends, abs(net) AS amount
WITH ends[0] AS a, ends[1] AS b, amount"""


def _value(sums: str) -> str:
    # Once carried, sums that cancel are zero in every place, so no rounding can leave a false edge.
    places = exact.carried(sums)
    return f"reduce(total = 0.0, digit IN reverse({places}) | total * {BASE} + digit) / {BASE}"
