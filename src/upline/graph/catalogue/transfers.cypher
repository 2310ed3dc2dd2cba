// An account's transfers in time order, each with the file and row that it came from.
// phrase: Transfers of $account
// draws: [source, target]
// optional: other
MATCH (a:Account {id: $account})-[t:TRANSFER]-(b)
WHERE $other IS NULL OR b.id = $other
WITH a, t, t.timestamp AS at, startNode(t) = a AS out
WHERE ($since IS NULL OR at >= $since) AND ($until IS NULL OR at < $until)
WITH t, at, out
ORDER BY at, CASE WHEN out THEN t.source_order ELSE t.target_order END, out, t.row LIMIT $limit
RETURN at AS timestamp, startNode(t).id AS source, endNode(t).id AS target, t.amount AS amount,
       t.currency AS currency, CASE WHEN out THEN t.source_balance ELSE t.target_balance END AS balance,
       t.memo AS memo, t.reference AS reference, t.file AS file, t.row AS row,
       t.other_files AS other_files, t.other_rows AS other_rows, t.exact AS amount_exact
