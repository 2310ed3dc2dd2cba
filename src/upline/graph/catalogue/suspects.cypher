// Accounts with a predicted role, rarest role first and then by score.
// phrase: Suspects with role $role
// draws: [account]
MATCH (a:Account {kind: 'account'})
WHERE toLower(a.predicted_role) = toLower($role)
   OR ($role IS NULL AND NOT toLower(a.predicted_role) IN $lawful)
WITH a.predicted_role AS role, collect(a) AS holders
UNWIND holders AS a
WITH a, role, size(holders) AS common ORDER BY common, role, a.role_score DESC, a.id LIMIT $limit
RETURN a.id AS account, a.name AS name, role AS predicted_role, a.role_score AS role_score,
       a.known_role AS known_role
