"""Who did what, and when. Labels, notes and runs say so themselves; the rest is written down here."""

from upline.graph.database import Graph, Row, Transaction

COLUMNS = "at", "author", "action", "subject", "detail"
_ENTRIES = """CALL () {
  MATCH (e:LogEntry) RETURN e.at AS at, e.author AS author, e.action AS action, e.subject AS subject, null AS detail
  UNION ALL
  MATCH (r:Run) RETURN r.at AS at, r.author AS author, 'run' AS action, r.id AS subject, r.model AS detail
  UNION ALL
  MATCH (n:Note) RETURN n.at AS at, n.author AS author, 'note' AS action, n.account AS subject, n.text AS detail
  UNION ALL
  MATCH (l:Label) WITH l ORDER BY l.rank
  WITH l.revision AS revision, l.at AS at, l.author AS author, l.reason AS detail,
       collect(DISTINCT l.account) AS accounts, collect(DISTINCT l.role) AS roles
  RETURN at, author, CASE size(accounts) WHEN 1 THEN 'label' ELSE 'labels' END AS action,
         CASE size(accounts) WHEN 1 THEN accounts[0] + ': ' + reduce(s = roles[0], r IN roles[1..] | s + ', ' + r)
         ELSE toString(size(accounts)) END AS subject, detail
}
RETURN at, author, action, subject, detail ORDER BY at DESC, action, subject"""


def record(tx: Transaction, author: str, action: str, subject: str) -> None:
    """`action` is load, unload, ruling or export."""
    tx.run(
        "CREATE (:LogEntry {at: datetime(), author: $author, action: $action, subject: $subject})",
        author=author,
        action=action,
        subject=subject,
    )


def entries(graph: Graph) -> list[Row]:
    """Newest first. For `labels`, given to several accounts at once, the subject is their number."""
    return [row | {"at": row["at"].to_native()} for row in graph.read(_ENTRIES)]
