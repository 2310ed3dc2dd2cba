// The suspects in one ring, largest money flow first, each with its likely upline. Both are inferred.
// phrase: Ring $ring
// draws: [account, upline]
MATCH (a:Account) WHERE a.ring = $ring
OPTIONAL MATCH (a)-[link:LIKELY_UPLINE]->(above)
WITH a, link, above ORDER BY a.degree DESC, a.id LIMIT $limit
RETURN a.id AS account, a.name AS name, a.known_role AS known_role, a.predicted_role AS predicted_role,
       above.id AS upline, true AS inferred, link.confidence AS confidence
