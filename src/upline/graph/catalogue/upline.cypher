// Who is likely to stand above an account, level by level. The links are inferred.
// phrase: Upline of $account
// action: Upline (inferred)
// draws: [below, account]
MATCH chain = (:Account {id: $account})-[:LIKELY_UPLINE*]->(a)
WITH a, length(chain) AS level, last(relationships(chain)) AS link ORDER BY level LIMIT $limit
RETURN level, a.id AS account, a.name AS name, a.known_role AS known_role, a.predicted_role AS predicted_role,
       startNode(link).id AS below, link.inferred AS inferred, link.confidence AS confidence,
       link.transfers AS transfers
