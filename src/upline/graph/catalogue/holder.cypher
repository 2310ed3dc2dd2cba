// The accounts of one holder: those with the same ID, then those that only share the name.
// phrase: Accounts of the holder of $account
// action: Accounts of the same holder
// draws: [account]
MATCH (own:Account {id: $account})
MATCH (a:Account {kind: 'account'})
WITH a, CASE
  WHEN a = own THEN 0
  WHEN toUpper(a.id_number) = toUpper(own.id_number) AND NOT a.id_number CONTAINS '*' THEN 1
  WHEN a.name = own.name AND coalesce(a.id_number = own.id_number, true) THEN 2 END AS tie
WHERE tie IS NOT NULL
WITH a, tie ORDER BY tie, a.id LIMIT $limit
RETURN a.id AS account, ['this account', 'same ID', 'same name only'][tie] AS matched, a.name AS name,
       a.id_number AS id_number, a.bank AS bank, a.aliases AS cards, a.known_role AS known_role,
       a.predicted_role AS predicted_role
