// Accounts that take money from many (three at least) and pay few.
// phrase: Collectors
// draws: [account]
MATCH (a:Account {kind: 'account'})
CALL (a) {
  WITH a WHERE $since IS NULL AND $until IS NULL
  MATCH (a)-[t:PAID]-(b) RETURN t, b
  UNION ALL
  WITH a WHERE $since IS NOT NULL OR $until IS NOT NULL
  MATCH (a)-[t:TRANSFER]-(b)
  WHERE ($since IS NULL OR t.timestamp >= $since) AND ($until IS NULL OR t.timestamp < $until)
  RETURN t, b
}
WITH a, b, t.currency AS currency, CASE endNode(t) WHEN a THEN t END AS t WHERE b <> a
WITH a, currency, count(DISTINCT CASE WHEN t IS NOT NULL THEN b END) AS payers,
     count(DISTINCT CASE WHEN t IS NULL THEN b END) AS payees, sum(t.amount) AS received,
     [sum(t.exact[0]), sum(t.exact[1]), sum(t.exact[2]), sum(t.exact[3])] AS exact
WHERE payers >= 3 AND payers >= $ratio * payees
WITH * ORDER BY payers DESC, a.id, currency LIMIT $limit
RETURN a.id AS account, a.name AS name, a.known_role AS known_role, a.predicted_role AS predicted_role,
       payers, payees, received, currency, exact AS received_exact
