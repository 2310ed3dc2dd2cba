// Accounts by number, card, name or holder's ID, one or a pasted list. What isn't found gets an empty row.
// phrase: Find $text
// draws: [account]
WITH [piece IN split(replace($text, '\u3000', ' '), [',', ';', '\n', '\r', '\t', '，', '；', '、']) |
      [word IN split(trim(piece), ' ') WHERE word <> '']] AS pieces
// Spaces part long numbers, but not the words of a name or the groups of a card's number.
WITH reduce(terms = [], words IN pieces | terms + CASE
       WHEN all(word IN words WHERE size(word) > 6 AND word =~ '.*[0-9].*') THEN words
       ELSE [reduce(term = head(words), word IN tail(words) | term + ' ' + word)] END) AS terms
CALL (terms) {
  UNWIND range(0, size(terms) - 1) AS place
  RETURN terms[place] AS spelled, {term: terms[place], place: place} AS asked, null AS hit
  UNION ALL
  MATCH (a:Account)
  UNWIND [[a.id, 'number'], [a.id_number, 'ID'], [a.name, 'name']]
         + [alias IN coalesce(a.aliases, []) | [alias, 'card']] AS known
  WITH a, known WHERE known[0] IS NOT NULL
  RETURN known[0] AS spelled, null AS asked, {a: a, matched: known[1]} AS hit
}
WITH size(terms) AS terms, toLower(replace(replace(replace(spelled, ' ', ''), '-', ''), "'", '')) AS key,
     head(collect(asked)) AS asked, collect(hit) AS hits
WHERE asked IS NOT NULL
// Each search for a part reads every account, so a long list is matched whole only.
WITH asked, CASE WHEN size(hits) > 0 OR terms > 20 THEN hits ELSE COLLECT {
  MATCH (a:Account)
  WITH a, CASE
    WHEN toLower(a.name) CONTAINS toLower(asked.term) THEN 'part of name'
    WHEN size(key) >= 4 AND any(number IN [a.id] + coalesce(a.aliases, []) WHERE toLower(number) CONTAINS key)
    THEN 'part of number' END AS matched
  WHERE matched IS NOT NULL
  RETURN {a: a, matched: matched}
} END AS hits
UNWIND CASE hits WHEN [] THEN [{matched: 'not found'}] ELSE hits END AS hit
WITH asked, hit.a AS a, max(hit.matched) AS matched ORDER BY asked.place, a.id LIMIT $limit
RETURN asked.term AS asked, a.id AS account, matched, a.name AS name, a.id_number AS id_number, a.bank AS bank,
       a.known_role AS known_role, a.predicted_role AS predicted_role
