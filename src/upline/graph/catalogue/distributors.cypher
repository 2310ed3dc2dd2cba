// Accounts that pay many (three at least) and take money from few.
// phrase: Distributors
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
WITH a, b, t.currency AS currency, CASE startNode(t) WHEN a THEN t END AS t WHERE b <> a
WITH a, currency, count(DISTINCT CASE WHEN t IS NOT NULL THEN b END) AS payees,
     count(DISTINCT CASE WHEN t IS NULL THEN b END) AS payers, sum(t.amount) AS paid,
     [sum(t.exact[0]), sum(t.exact[1]), sum(t.exact[2]), sum(t.exact[3])] AS exact
WHERE payees >= 3 AND payees >= $ratio * payers
WITH * ORDER BY payees DESC, a.id, currency LIMIT $limit
RETURN a.id AS account, a.name AS name, a.known_role AS known_role, a.predicted_role AS predicted_role,
       payees, payers, paid, currency, exact AS paid_exact
