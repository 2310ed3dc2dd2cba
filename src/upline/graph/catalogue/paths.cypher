// Chains of transfers from one account to another, each no earlier than the one before. A row per step.
// phrase: Paths from $account to $other
// draws: [source, target]
MATCH (a:Account {id: $account}), (z:Account {id: $other})
// Half routes grow from both ends and meet, so that a hub's neighbours are never multiplied together.
CALL (a, z) {
  RETURN z AS m, false AS outward, [] AS via, Inf AS width
  UNION ALL
  MATCH (a)-[p:PAID]->(m) WHERE m <> a RETURN m, true AS outward, [] AS via, p.amount AS width
  UNION ALL
  WITH z WHERE $hops >= 2
  MATCH (m)-[p:PAID]->(z) WHERE m <> z RETURN m, false AS outward, [] AS via, p.amount AS width
  UNION ALL
  WITH a, z WHERE $hops >= 3
  MATCH (a)-[p:PAID]->(x {kind: 'account'}) WHERE x <> a AND x <> z
  WITH z, x, p.amount AS near MATCH (x)-[q:PAID]->(m) WHERE m <> x AND m <> z
  RETURN m, true AS outward, [x] AS via, CASE WHEN near < q.amount THEN near ELSE q.amount END AS width
  UNION ALL
  WITH a, z WHERE $hops >= 4
  MATCH (y {kind: 'account'})-[p:PAID]->(z) WHERE y <> a AND y <> z
  WITH z, y, p.amount AS near MATCH (m)-[q:PAID]->(y) WHERE m <> y AND m <> z
  RETURN m, false AS outward, [y] AS via, CASE WHEN near < q.amount THEN near ELSE q.amount END AS width
}
WITH a, z, m, collect(CASE WHEN outward THEN [via, width] END) AS outs,
     collect(CASE WHEN NOT outward THEN [via, width] END) AS ins
WHERE size(outs) > 0 AND size(ins) > 0 AND m <> a AND (m = z OR m.kind = 'account')
// Only a busy middle account has to give up halves, and only for routes of four steps.
CALL (ins) { UNWIND ins AS half WITH half ORDER BY size(half[0]), half[1] DESC LIMIT 4 RETURN collect(half) AS widest }
UNWIND outs AS out UNWIND widest AS back
WITH a, z, m, out, back, size(ins) > 4 AS trimmed
WHERE size(out[0]) > size(back[0]) OR size(back[0]) = 0 OR out[0] <> back[0] AND size(out[0]) = 1
WITH [a] + out[0] + CASE m WHEN z THEN [] ELSE [m] END + back[0] + [z] AS route,
     max(CASE WHEN out[1] < back[1] THEN out[1] ELSE back[1] END) AS width, max(trimmed) AS trimmed
ORDER BY size(route), width DESC, route[1].id, route[2].id, route[3].id LIMIT $routes + 1
WITH collect(route) AS routes, max(trimmed) AS trimmed
WITH routes[..$routes] AS routes, size(routes) > $routes OR coalesce(trimmed, false) AS cut
// Routes share steps, so each step's transfers are read once.
CALL (routes) {
  UNWIND routes AS route UNWIND range(0, size(route) - 2) AS i
  WITH DISTINCT route[i] AS payer, route[i + 1] AS payee
  MATCH (payer)-[t:TRANSFER]->(payee)
  WITH payer, payee, t, t.timestamp AS at
  WHERE ($since IS NULL OR at >= $since) AND ($until IS NULL OR at < $until)
  WITH payer, payee, [at, t] AS timed ORDER BY at, t.target_order
  WITH [payer, payee] AS pair, collect(timed) AS transfers
  RETURN collect(pair) AS pairs, collect(transfers) AS transfers
}
// The earliest transfer that can follow never rules out a later step.
WITH cut, [route IN routes | reduce(chain = [], i IN range(0, size(route) - 2) | chain + [head([
  next IN head([k IN range(0, size(pairs) - 1) WHERE pairs[k] = route[i..i + 2] | transfers[k]])
  WHERE i = 0 OR next[0] > chain[-1][0]
     OR next[0] = chain[-1][0] AND coalesce(next[1].source_order > chain[-1][1].target_order, true)
])])] AS chains
WITH cut, [chain IN chains WHERE all(step IN chain WHERE step IS NOT NULL)] AS chains
UNWIND CASE WHEN chains = [] AND cut THEN [null] ELSE range(1, size(chains)) END AS path
UNWIND range(1, coalesce(size(chains[path - 1]), 1)) AS step
WITH path, step, chains[path - 1][step - 1][1] AS t, cut LIMIT $limit
RETURN path, step, startNode(t).id AS source, endNode(t).id AS target, t.amount AS amount,
       t.currency AS currency, t.timestamp AS timestamp, t.file AS file, t.row AS row,
       t.exact AS amount_exact, cut
