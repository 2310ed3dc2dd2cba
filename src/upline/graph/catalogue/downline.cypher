// Who is likely to stand below an account's holder, level by level. The links are inferred.
// phrase: Downline of $account
// action: Downline (inferred)
// draws: [account, upline]
MATCH (own:Account {id: $account})
MATCH chain = (:Account {id: own.main_account})<-[:LIKELY_UPLINE*]-(a)
WITH a, length(chain) AS level, last(relationships(chain)) AS link
ORDER BY level, endNode(link).id, a.id LIMIT $limit
RETURN level, a.id AS account, a.name AS name, a.known_role AS known_role, a.predicted_role AS predicted_role,
       endNode(link).id AS upline, link.inferred AS inferred, link.confidence AS confidence,
       link.transfers AS transfers
