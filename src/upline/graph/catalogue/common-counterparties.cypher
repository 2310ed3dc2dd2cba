// The accounts that two accounts both deal with. The fewer others one deals with, the more it tells.
// phrase: Common counterparties of $account and $other
// draws: [$account, counterparty, $other]
MATCH (a:Account {id: $account}), (b:Account {id: $other})
UNWIND [a, b] AS side
CALL (side) {
  WITH side WHERE $since IS NULL AND $until IS NULL
  MATCH (side)-[p:PAID]-(c) RETURN c, sum(p.transfers) AS transfers
  UNION ALL
  WITH side WHERE $since IS NOT NULL OR $until IS NOT NULL
  MATCH (side)-[t:TRANSFER]-(c)
  WHERE ($since IS NULL OR t.timestamp >= $since) AND ($until IS NULL OR t.timestamp < $until)
  RETURN c, count(*) AS transfers
}
WITH a, b, c, sum(CASE side WHEN a THEN transfers END) AS with_account,
     sum(CASE side WHEN b THEN transfers END) AS with_other
WHERE with_account > 0 AND with_other > 0 AND NOT c IN [a, b] AND c.kind <> 'cash'
WITH c, with_account, with_other, COUNT { MATCH (c)-[:PAID]-(x) RETURN DISTINCT x } AS counterparties
ORDER BY counterparties, c.id LIMIT $limit
RETURN c.id AS counterparty, c.name AS name, c.known_role AS known_role, c.predicted_role AS predicted_role,
       with_account AS transfers_with_account, with_other AS transfers_with_other, counterparties
