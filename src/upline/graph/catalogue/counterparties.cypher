// Everyone that an account paid or was paid by, largest turnover first.
// phrase: Counterparties of $account
// action: Counterparties
// draws: [$account, counterparty]
MATCH (a:Account {id: $account})-[t:TRANSFER]-(b)
WITH b, startNode(t) = a AS out, t.currency AS currency, t.timestamp AS at, t.amount AS amount, t.exact AS exact
WHERE b <> a AND ($since IS NULL OR at >= $since) AND ($until IS NULL OR at < $until)
WITH b, currency, out, count(*) AS transfers, min(at) AS first, max(at) AS last, sum(amount) AS amount,
     [sum(exact[0]), sum(exact[1]), sum(exact[2]), sum(exact[3])] AS exact
WITH b, currency, sum(transfers) AS transfers, min(first) AS first, max(last) AS last, sum(amount) AS turnover,
     head(collect(CASE WHEN out THEN [amount, exact] END)) AS paid,
     head(collect(CASE WHEN NOT out THEN [amount, exact] END)) AS received
ORDER BY turnover DESC, b.id, currency LIMIT $limit
RETURN b.id AS counterparty, b.name AS name, b.known_role AS known_role, b.predicted_role AS predicted_role,
       coalesce(received[0], 0.0) AS received, coalesce(paid[0], 0.0) AS paid, currency, transfers,
       first AS first_at, last AS last_at,
       coalesce(received[1], [0]) AS received_exact, coalesce(paid[1], [0]) AS paid_exact
